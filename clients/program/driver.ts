import { availableParallelism } from 'node:os';
import { dirname, resolve } from 'node:path';
import { hostNameOf } from '../../cluster/client-host/naming.ts';
import { PeerNetwork } from '../../cluster/client-host/peers.ts';
import type { Life } from '../checked.ts';
import type { Driver, Preparation, Reach, Starter } from '../driver.ts';
import { clockOfCommand } from '../process/movable-clock.ts';
import type { ClientSpec, ProgramCode } from '../spec.ts';
import type { CopySetting } from './copy.ts';
import { programElector } from './elector.ts';
import { localSite } from './local-site.ts';
import { type LineReader, Program } from './program.ts';
import type { Site } from './site.ts';
import { missingForTerminal } from './terminal.ts';
import { kubeconfigOf, variablesOf } from './variables.ts';

/** What a program's driver needs that no spec of a client holds. */
export interface ProgramNeeds {
  reader: LineReader;
  /** Whether the store is Kubernetes. */
  kubeconfig: boolean;
}

/** For each store, the `prepare` commands that have succeeded or are running. Two versions may have the same one. */
const prepared = new WeakMap<object, Map<string, Promise<void>>>();

function once(store: object, command: string, run: () => Promise<void>): Promise<void> {
  const commands = prepared.get(store) ?? new Map<string, Promise<void>>();
  prepared.set(store, commands);
  const forget = (error: unknown): never => {
    commands.delete(command);
    throw error;
  };
  if (!commands.has(command)) commands.set(command, run().catch(forget));
  return commands.get(command)!;
}

const peerNetworks = new WeakMap<object, PeerNetwork>();

async function siteOf({ path }: Program, { connection, run }: Preparation): Promise<Site> {
  const [missing] = await missingForTerminal();
  if (missing) throw new Error(`--program needs ${missing.what} (${missing.install})`);
  if (!peerNetworks.has(run)) peerNetworks.set(run, new PeerNetwork());
  return localSite(await connection.host!.open(peerNetworks.get(run)), dirname(resolve(path)));
}

/** One client of a program. Its folder lasts for as long as it stays with one lock, through restarts and crashes. */
function starterOn(
  site: Site,
  program: Program,
  { settings }: ClientSpec,
  needs: ProgramNeeds,
  client: Preparation,
): Starter {
  const { prepare, setup } = program.file;
  const ttlMs = Number(settings['ttl-ms'] ?? program.file['ttl-ms']);
  let setUp: { key: string; folder: string } | undefined;

  const settingFor = (life: Life, key: string, owner: string): CopySetting => ({
    program,
    site,
    life,
    ttlMs,
    note: client.run.context.note,
    async ready(run) {
      const { context } = life;
      const isNew = !setUp || (setUp.key !== key && !program.hasOneLock);
      if (isNew) setUp = undefined;
      const folder =
        setUp?.folder ?? (await site.newFolder(needs.kubeconfig ? { kubeconfig: kubeconfigOf(context) } : {}));
      const name = settings.identity === 'fresh' ? owner : `c${client.id}`;
      const variables = variablesOf(context, { key, name, folder, peers: client.peers.map(hostNameOf), ttlMs });
      if (needs.kubeconfig) variables.KUBECONFIG = `${folder}/kubeconfig`;
      if (prepare !== undefined) await once(client.run.testbed, prepare, () => run('prepare', variables));
      if (setup !== undefined && isNew) await run('setup', variables);
      setUp = { key, folder };
      return variables;
    },
  });
  const start = (life: Life) => programElector((key, owner) => settingFor(life, key, owner), life);
  return Object.assign(start, { close: () => site.close() });
}

export function programDriver(
  spec: ClientSpec,
  { path, file }: ProgramCode,
  reach: Reach,
  needs: ProgramNeeds,
): Driver {
  if (reach === 'simulated') {
    throw new Error('memory is a simulation, which no program can reach; choose another --backend');
  }
  const program = new Program(path, file, needs.reader);
  return {
    spec,
    program,
    lacks: clockOfCommand,
    startsAtOnce: availableParallelism(),
    prepare: async (client) => starterOn(await siteOf(program, client), program, spec, needs, client),
  };
}
