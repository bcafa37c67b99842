import { z } from 'zod';
import { memory } from '../../cluster/simulated/backend.ts';
import { judges, workloads } from '../../runner/catalogue.ts';
import { libraryNames, readLibrary } from '../../runner/libraries/manifest.ts';
import { optionsOf } from '../../runner/libraries/options.ts';
import { allFaults } from '../../nemesis/faults.ts';
import { backendNames, resolveBackend } from '../../runner/spec/resolve/backend.ts';
import { timingOptions } from '../../runner/spec/resolve/store.ts';

const backends = await Promise.all(
  backendNames.map(async (name) => (name === memory.name ? memory : (await resolveBackend(name, {})).backend)),
);

const libraries = await Promise.all(libraryNames().map(readLibrary));

const names = (items: readonly { name: string }[]): string[] => items.map(({ name }) => name);

export const catalogue = {
  backends: names(backends),
  faults: names(allFaults),
  libraries: names(libraries),
  models: names(judges),
  workloads: workloads.map(({ name, judge, bugs = {} }) => ({
    name,
    guarantees: judge.guarantees,
    bugs: Object.keys(bugs),
  })),
};

function optionLines(options: z.ZodObject): string[] {
  return Object.entries(z.toJSONSchema(options).properties ?? {}).map(([key, schema]) => {
    const { enum: choices, default: usual, description, type } = schema as z.core.JSONSchema.JSONSchema;
    const otherwise = usual === undefined ? '' : ` (default: ${JSON.stringify(usual)})`;
    return `    --set ${key}=${choices?.join('|') ?? (type === 'string' ? 'NAME' : 'N')}  ${description}${otherwise}`;
  });
}

export function renderCatalogue(): string {
  return [
    'Backends',
    '  every backend:',
    ...optionLines(timingOptions),
    ...backends.flatMap(({ name, sizes, options }) => [
      `  ${name}: --nodes ${sizes.join('|')}`,
      ...optionLines(options),
    ]),
    '\nWorkloads',
    ...workloads.flatMap(({ name, judge, options, bugs }) => [
      `  ${name}: ${judge.guarantees.join(', ')}`,
      ...(bugs ? [`    --bug ${Object.keys(bugs).join('|')}`] : []),
      ...optionLines(options),
    ]),
    '\nLibraries',
    ...libraries.flatMap((library) => [
      `  ${library.name}: ${library.description} (${library.language}, ${library.version}, on ${library.run.backend})`,
      ...optionLines(optionsOf(library)),
    ]),
    `\nFaults\n  ${catalogue.faults.join(', ')}`,
    `\nModels\n  ${catalogue.models.join(', ')}`,
  ].join('\n');
}
