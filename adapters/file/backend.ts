import { z } from 'zod';
import type { Backend } from '../backend.ts';
import { anyService, type BoundOptions, boundOptions, withBounds } from '../tcp-service.ts';
import { fileRecipe } from './recipe.ts';
import type { BackendFile } from './schema.ts';

type FileOptions = BoundOptions & Record<string, string | number>;
type SetPairs = Readonly<Record<string, string>>;

/** The options that the file declares, and any other key that the user set, since a command may read it. */
function optionsOf(file: BackendFile, settings: SetPairs) {
  const given = Object.keys(settings).map((key) => [key, z.string().optional()]);
  const declared = Object.entries(file.options).map(([key, { default: initial, values, description = '' }]) => {
    const value: z.ZodType<string> = values ? z.enum(values, `it must be one of ${values.join(', ')}`) : z.string();
    return [key, value.default(initial).describe(description)];
  });
  return z.object({
    ...Object.fromEntries([...given, ...declared]),
    ...boundOptions.shape,
  }) as Backend<FileOptions>['options'];
}

/** The backend that a file describes. `settings` are the run's `--set` pairs. */
export function fileBackend(file: BackendFile, settings: SetPairs = {}): Backend<FileOptions> {
  const declaredTiming = {
    timeoutMs: file.timing['timeout-ms'],
    ttlMs: file.timing['ttl-ms'],
    electionMs: file.timing['election-ms'],
    failoverMs: file.timing['failover-ms'],
    takeoverMs: file.timing['takeover-ms'],
  };
  return {
    name: file.name,
    options: optionsOf(file, settings),
    sizes: file.nodes,
    timing: (options) => withBounds(declaredTiming, options),
    faults: () => ({
      survives: file.survives,
      cannotApply: file.libfaketime ? undefined : { 'server-clocks': `libfaketime does not work on ${file.name}` },
    }),
    recipe: (options) => fileRecipe(file, options),
    needsAdapter: true,
    connect: async () => ({}),
    remote: anyService(file.name, file.ports),
  };
}
