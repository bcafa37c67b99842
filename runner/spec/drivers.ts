import { type Driver, driverOf, type Reach } from '../../clients/driver.ts';
import type { ClientSpec } from '../../clients/spec.ts';
import { type BuildObserver, built } from '../libraries/cache.ts';
import { releaseNamed } from '../libraries/manifest.ts';
import { codeIn } from '../libraries/project.ts';
import type { RunRequest } from './request.ts';
import type { StoreSpec } from './run-spec.ts';

const unobserved: BuildObserver = { progress() {}, note() {}, interrupted: new AbortController().signal };

function reachOf({ host, access }: StoreSpec): Reach {
  if (host === 'simulation') return 'simulated';
  return host === 'external' && !access ? 'own' : 'linked';
}

/** The driver of each client. A library is built first if need be. `adapter` is the function, which no spec can hold. */
export async function driversOf(
  clients: readonly ClientSpec[],
  store: StoreSpec,
  { adapter }: Pick<RunRequest, 'adapter'>,
  observer = unobserved,
): Promise<Driver[]> {
  async function supplied({ code }: ClientSpec) {
    if (code.kind === 'function' && typeof adapter === 'function') return adapter;
    if (code.kind !== 'library') return undefined;
    const release = await releaseNamed(`${code.name}@${code.version}`);
    return codeIn(await built(release, observer), release);
  }
  const drivers: Driver[] = [];
  for (const client of clients) drivers.push(driverOf(client, reachOf(store), await supplied(client)));
  return drivers;
}
