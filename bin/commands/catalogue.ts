import { z } from 'zod';
import { memory } from '../../cluster/simulated/backend.ts';
import { judges } from '../../runner/catalogue.ts';
import { allFaults } from '../../nemesis/faults.ts';
import { backendNames, resolveBackend } from '../../runner/spec/resolve/backend.ts';
import { workloads } from '../../runner/catalogue.ts';

const backends = await Promise.all(
  backendNames.map(async (name) => (name === memory.name ? memory : (await resolveBackend(name, {})).backend)),
);

const names = (items: readonly { name: string }[]): string[] => items.map(({ name }) => name);

export const catalogue = {
  backends: names(backends),
  faults: names(allFaults),
  models: names(judges),
  workloads: workloads.map(({ name, judge, bugs }) => ({ name, guarantees: judge.guarantees, bugs })),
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
    ...backends.flatMap(({ name, sizes, options }) => [
      `  ${name}: --nodes ${sizes.join('|')}`,
      ...optionLines(options),
    ]),
    '\nWorkloads',
    ...workloads.flatMap(({ name, judge, options, bugs }) => [
      `  ${name}: ${judge.guarantees.join(', ')}`,
      ...(bugs.length > 0 ? [`    --bug ${bugs.join('|')}`] : []),
      ...optionLines(options),
    ]),
    `\nFaults\n  ${catalogue.faults.join(', ')}`,
    `\nModels\n  ${catalogue.models.join(', ')}`,
  ].join('\n');
}
