import { existsSync } from 'node:fs';
import { z } from 'zod';
import type { Backend } from '../../../adapters/backend.ts';
import { backends } from '../../../adapters/backends.ts';
import { fileBackend } from '../../../adapters/file/backend.ts';
import { type BackendFile, backendFile } from '../../../adapters/file/schema.ts';
import { backendFilePath, shippedBackends } from '../../../adapters/file/shipped.ts';
import { tcpService } from '../../../adapters/tcp-service.ts';
import { memory } from '../../../cluster/simulated/backend.ts';
import { readYaml } from '../../../results/store/yaml-file.ts';
import { claimable } from '../../../nemesis/choose.ts';
import { anyOf } from '../../../nemesis/lists.ts';
import type { Settings } from '../settings.ts';

const claim = z.enum(claimable, `it may list only ${claimable.join(', ')}`);
const schema = backendFile.extend({ survives: z.array(claim).optional() });

/** Every name that `--backend` takes. */
export const backendNames = [memory.name, ...backends.map(({ name }) => name), ...shippedBackends];

/** The real store that a name or a path stands for, or any service if there is none. `saved` is what a replayed run's file said, in case it is gone. */
export async function resolveBackend(
  name: string | undefined,
  settings: Settings,
  saved?: unknown,
): Promise<{ backend: Backend; file?: BackendFile }> {
  if (name === undefined) return { backend: tcpService };
  const builtIn = backends.find((backend) => backend.name === name);
  if (builtIn) return { backend: builtIn };
  const path = backendFilePath(name);
  if (path === undefined) {
    throw new Error(`there is no backend "${name}"; choose ${anyOf(backendNames)}, or give the path of a backend file`);
  }
  const texts = ['name', 'options', 'adapter'];
  const file = saved && !existsSync(path) ? schema.parse(saved) : (await readYaml(path, schema, { texts })).content;
  return { backend: fileBackend(file, settings), file };
}
