import { z } from 'zod';
import type { Backend } from '../backend.ts';
import { anyService } from '../tcp-service.ts';
import { fileRecipe } from './recipe.ts';
import type { BackendFile } from './schema.ts';

export type FileOptions = Record<string, string>;

/** The options that the file declares, and any other key that the user set, since a command may read it. */
function optionsOf(file: BackendFile, settings: Readonly<FileOptions>) {
  const given = Object.keys(settings).map((key) => [key, z.string().optional()]);
  const declared = Object.entries(file.options).map(([key, { default: initial, values, description = '' }]) => {
    const value: z.ZodType<string> = values ? z.enum(values, `it must be one of ${values.join(', ')}`) : z.string();
    return [key, value.default(initial).describe(description)];
  });
  return z.object(Object.fromEntries([...given, ...declared])) as Backend<FileOptions>['options'];
}

/** The backend that a file describes. `settings` are the run's `--set` pairs. */
export function fileBackend(file: BackendFile, settings: Readonly<FileOptions> = {}): Backend<FileOptions> {
  const { timing } = file;
  return {
    name: file.name,
    options: optionsOf(file, settings),
    sizes: file.nodes,
    timing: () => ({
      timeoutMs: timing['timeout-ms'],
      ttlMs: timing['ttl-ms'],
      electionMs: timing['election-ms'],
      failoverMs: timing['failover-ms'],
      ...(timing['takeover-ms'] && { takeoverMs: timing['takeover-ms'] }),
    }),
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
