import { z } from 'zod';
import type { Backend } from '../backend.ts';
import { anyService } from '../tcp-service.ts';
import { fileRecipe } from './recipe.ts';
import type { BackendFile } from './schema.ts';
import { optionVariables } from './variables.ts';

type FileOptions = Record<string, string>;
type SetPairs = Readonly<Record<string, string>>;

/** The options that the file declares, and any other key that the user set and whose variable the file names. */
function optionsOf(file: BackendFile, settings: SetPairs) {
  const words = new Set(JSON.stringify(file).split(/\\n|\W/));
  const given = Object.keys(settings)
    .filter((key) => Object.keys(optionVariables({ [key]: '' })).some((variable) => words.has(variable)))
    .map((key) => [key, z.string().optional()]);
  const declared = Object.entries(file.options).map(([key, { default: initial, values, description = '' }]) => {
    const value: z.ZodType<string> = values ? z.enum(values, `it must be one of ${values.join(', ')}`) : z.string();
    return [key, value.default(initial).describe(description)];
  });
  return z.object(Object.fromEntries([...given, ...declared])) as Backend<FileOptions>['options'];
}

/** The backend that a file describes. `settings` are the run's `--set` pairs. */
export function fileBackend(file: BackendFile, settings: SetPairs = {}): Backend<FileOptions> {
  const declaredTiming = {
    timeoutMs: file.timing['timeout-ms'],
    ttlMs: file.timing['ttl-ms'],
    electionMs: file.timing['election-ms'],
    failoverMs: file.timing['failover-ms'],
    takeoverMs: file.timing['takeover-ms'],
    takeoverTtls: file.timing['takeover-ttls'],
  };
  return {
    name: file.name,
    options: optionsOf(file, settings),
    sizes: file.nodes,
    timing: () => declaredTiming,
    idleOptions: (options, { external }) =>
      Object.entries(file.options).flatMap(([key, { needs }]) =>
        external || (needs && options[needs] === file.options[needs]?.default) ? key : [],
      ),
    faults: () => ({
      survives: file.survives,
      cannotApply: file.libfaketime ? undefined : { 'server-clocks': `libfaketime does not work on ${file.name}` },
    }),
    recipe: (options) => fileRecipe(file, { ...settings, ...options }),
    needsAdapter: true,
    connect: async () => ({}),
    remote: anyService(file.name, file.ports),
  };
}
