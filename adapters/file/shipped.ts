import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';

/** The backends that ship as files, in `backends/`. */
export const shippedBackends: readonly string[] = ['zookeeper', 'postgres', 'kubernetes', 'consul'];

/** The file that `--backend` means, if it names a shipped one or looks like a path. Try the built-in names first. */
export function backendFilePath(nameOrPath: string): string | undefined {
  if (shippedBackends.includes(nameOrPath))
    return createRequire(import.meta.url).resolve(`#backends/${nameOrPath}.yaml`);
  const named = /[/\\]|\.(ya?ml|json)$/i.test(nameOrPath);
  return named || (nameOrPath.includes('.') && existsSync(nameOrPath)) ? nameOrPath : undefined;
}
