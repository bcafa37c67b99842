import { timeOfLine } from '../../checker/guarantees/election/logs/lines/line-time.ts';
import { LinePatterns } from '../../checker/guarantees/election/logs/lines/patterns.ts';
import { type Driver, driverOf, type Reach } from '../../clients/driver.ts';
import { programDriver } from '../../clients/program/driver.ts';
import type { ClientSpec, ProgramCode } from '../../clients/spec.ts';
import { type Release, releaseNamed } from '../libraries/manifest.ts';
import { codeIn } from '../libraries/project.ts';
import type { RunRequest } from './request.ts';
import type { StoreSpec } from './run-spec.ts';

function reachOf({ host, access }: StoreSpec): Reach {
  if (host === 'simulation') return 'simulated';
  return host === 'external' && !access ? 'own' : 'linked';
}

function driverOfProgram(client: ClientSpec, code: ProgramCode, store: StoreSpec): Driver {
  const patterns = new LinePatterns(code.file);
  return programDriver(client, code, reachOf(store), {
    reader: { match: (lines) => patterns.match(lines), timeOf: timeOfLine },
    host: store.host,
    kubeconfig: store.backend === 'kubernetes',
  });
}

/**
 * The driver of each client. `adapter` is the function, which no spec can hold. Without `build`, a library's driver says
 * what it can do, but cannot start.
 */
export async function driversOf(
  clients: readonly ClientSpec[],
  store: StoreSpec,
  { adapter }: Pick<RunRequest, 'adapter'>,
  build = async ({ library }: Release) => library.folder,
): Promise<Driver[]> {
  async function supplied({ code }: ClientSpec) {
    if (code.kind === 'function' && typeof adapter === 'function') return adapter;
    if (code.kind !== 'library') return undefined;
    const release = await releaseNamed(`${code.name}@${code.version}`);
    return codeIn(await build(release), release);
  }
  const drivers: Driver[] = [];
  for (const client of clients) {
    const { code } = client;
    drivers.push(
      code.kind === 'program'
        ? driverOfProgram(client, code, store)
        : driverOf(client, reachOf(store), await supplied(client)),
    );
  }
  return drivers;
}
