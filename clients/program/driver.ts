import { availableParallelism } from 'node:os';
import { dirname, resolve } from 'node:path';
import { hostNameOf } from '../../cluster/client-host/naming.ts';
import { PeerNetwork } from '../../cluster/client-host/peers.ts';
import { ContainerNetwork } from '../../cluster/containers/client-network.ts';
import { findEngine } from '../../cluster/containers/engine.ts';
import { obtain } from '../../cluster/containers/images.ts';
import type { RunContext } from '../../cluster/testbed.ts';
import type { Life } from '../checked.ts';
import type { Driver, Preparation, Reach, Starter } from '../driver.ts';
import { clockOfCommand } from '../process/movable-clock.ts';
import type { ClientSpec, ProgramCode } from '../spec.ts';
import { containerSite } from './container-site.ts';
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
  /** Where the store runs: `namespaces`, `containers` or `external`. */
  host: string;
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

/** What joins the copies of each run, on this machine or in containers. */
const networks = new WeakMap<object, { peers: PeerNetwork; containers: ContainerNetwork }>();

async function siteOf(path: string, image: string | undefined, { id, connection, run }: Preparation): Promise<Site> {
  if (!networks.has(run)) networks.set(run, { peers: new PeerNetwork(), containers: new ContainerNetwork() });
  const { peers, containers } = networks.get(run)!;
  const [host, folder] = [connection.host!, dirname(resolve(path))];
  if (image) return containerSite(await containers.join(hostNameOf(id), host.wiring, run.context), image, folder);
  const spawn = await host.open(peers);
  const [missing] = await missingForTerminal();
  if (missing) throw new Error(`--program needs ${missing.what} (${missing.install})`);
  return localSite(spawn, folder);
}

/** Pulls the program's image if it is to run in that: on the containers host, or beside the user's own store if there is an engine. */
async function imageFor(
  { file: { image } }: Program,
  { host }: ProgramNeeds,
  context: RunContext,
): Promise<string | undefined> {
  if (image === undefined || host === 'namespaces') return undefined;
  const engine = await findEngine().catch(() => undefined);
  if (!engine) context.note(`there is no Docker engine, so the program runs on this machine and not in ${image}`);
  return engine && obtain(engine, { name: image }, context);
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
  const inContainer = file.image !== undefined && needs.host !== 'namespaces';
  let image: Promise<string | undefined> | undefined;
  return {
    spec,
    program,
    lacks: inContainer
      ? () => ({ 'move-clock': 'the clock of a program in an image cannot be moved' })
      : clockOfCommand,
    startsAtOnce: availableParallelism(),
    async prepare(client) {
      const { context } = client.run;
      if (file.image !== undefined && !inContainer && !image)
        context.note(`${path} runs on this machine; --host containers runs it in its image`);
      const site = await siteOf(path, await (image ??= imageFor(program, needs, context)), client);
      return starterOn(site, program, spec, needs, client);
    },
  };
}
