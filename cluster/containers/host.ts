import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { Image, Missing, Node, Recipe } from '../../adapters/backend.ts';
import type { StartupContext, Host, Machines } from '../servers/host.ts';
import { nodeNames } from '../testbed.ts';
import { causeOf, type Engine, findEngine } from './engine.ts';
import { isPresent, localName, nameOf, obtain, obtainSidecar, sidecarVariable } from './images.ts';
import { startSweeper, removeAbandoned, removeRun, runLabel } from './leftovers.ts';
import { commandRunner, startServer, userOf } from './server.ts';
import { directory, type Sidecar, startSidecar } from './sidecar.ts';

/** For the engine itself, and the kernel of its virtual machine. */
const engineMb = 512;

const gibibytes = (megabytes: number): string => `${(megabytes / 1024).toFixed(1)} GiB`;

function memory(engine: Engine, { memoryMb }: Image, nodes: number): { enough: boolean; summary: string } {
  const [has, needs] = [engine.info.containerRuntime.memory / 2 ** 20, engineMb + nodes * memoryMb];
  const summary = `${gibibytes(needs)} of memory for ${nodes} node${nodes === 1 ? '' : 's'}, where the engine has ${gibibytes(has)}`;
  return { enough: has >= needs, summary };
}

const moreMemory = 'raise it, in Docker Desktop under Settings > Resources';

async function missing({ image }: Recipe, nodes = 1): Promise<Missing[]> {
  if (!image)
    return [
      {
        what: 'an image, which this backend lacks',
        install: 'use --host namespaces, or name one under image: in its file',
      },
    ];
  let engine: Engine;
  try {
    engine = await findEngine();
  } catch (error) {
    const { message } = error as Error;
    const install = message.includes('may not open')
      ? 'sudo usermod -aG docker $USER, and log in again'
      : 'start Docker, or point DOCKER_HOST at it';
    return [{ what: `a Docker engine, but at ${message}`, install }];
  }
  if (engine.info.containerRuntime.operatingSystemType !== 'linux') {
    return [{ what: 'an engine for Linux containers', install: 'switch Docker to Linux containers' }];
  }
  const { enough, summary } = memory(engine, image, nodes);
  return enough ? [] : [{ what: summary, install: moreMemory }];
}

async function remarks(recipe: Recipe, mostNodes: number): Promise<string[]> {
  const [engine, image] = [await findEngine(), recipe.image!];
  const { enough, summary } = memory(engine, image, mostNodes);
  const name = await localName(engine, nameOf(image));
  return [
    `takes ${summary}${enough ? '' : `: use fewer nodes, or ${moreMemory}`}`,
    `uses the image ${name}${(await isPresent(engine, name)) ? '' : ', which the first run pulls'}`,
  ];
}

async function open(recipe: Recipe, count: number, context: StartupContext = {}): Promise<Machines> {
  const engine = await findEngine();
  const docker = engine.container.dockerode;
  const image = await obtain(engine, recipe.image!, context);
  const user = await userOf(engine, image);
  const sidecarImage = await obtainSidecar(engine, context);
  context.progress?.(`starting ${count} container${count === 1 ? '' : 's'} of ${image}`);

  const run = `fencepost-${randomBytes(6).toString('hex')}`;
  const site = { engine, run };
  const stopSweeper = startSweeper(run);
  const sidecars: Sidecar[] = [];
  let bridge: string;
  async function close(): Promise<void> {
    const removed = await removeRun(docker, run).catch(() => false);
    for (const sidecar of sidecars) sidecar.release();
    if (removed) stopSweeper();
    else context.note?.(`could not remove all that has the label ${runLabel}=${run} from the Docker engine`);
  }

  try {
    await removeAbandoned(docker);
    const Labels = { [runLabel]: run };
    bridge = `br-${(await docker.createNetwork({ Name: run, Driver: 'bridge', Labels })).id.slice(0, 12)}`;
    // All must settle, or one might appear after the cleaning up.
    const outcomes = await Promise.allSettled(
      nodeNames(count).map(async (name) => {
        await docker.createVolume({ Name: `${run}-${name}`, Labels });
        return startSidecar(site, sidecarImage, name, recipe.ports);
      }),
    );
    for (const outcome of outcomes) if (outcome.status === 'fulfilled') sidecars.push(outcome.value);
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    if (count > 1) {
      await sidecars[0].exec(['nft', 'list', 'tables']).catch(({ message }: Error) => {
        throw new Error(`${message}; partitions need nftables in the engine's kernel, and nft in ${sidecarVariable}`);
      });
    }
  } catch (error) {
    await close();
    throw new Error(`could not make the run's nodes from ${sidecarImage}: ${causeOf(error)}`);
  }

  const sidecarOf = ({ host }: Pick<Node, 'host'>): Sidecar => sidecars.find(({ node }) => node.host === host)!;
  const placeOf = (node: Node) => ({ ...site, sidecar: sidecarOf(node), image, user });
  const runners = new Map(sidecars.map(({ node }) => [node.name, commandRunner(placeOf(node))]));
  return {
    nodes: sidecars.map(({ node }) => node),
    directory: () => directory,
    start: (node, server, watcher) => startServer(placeOf(node), recipe.image?.adapt?.(server) ?? server, watcher),
    run: (node, command, timeoutMs) => runners.get(node.name)!(command, timeoutMs),
    shell: (node, script, ...args) => sidecarOf(node).exec(['sh', '-ec', `cd ${directory}; ${script}`, 'sh', ...args]),
    nft: (node, script) => sidecarOf(node).exec(['nft', script]),
    // Only an engine that runs on this machine's own kernel, with root, has its bridge here.
    routedHere: bridge in networkInterfaces(),
    // What comes through a mapped port comes from the network's gateway, which no partition names.
    async dial(address) {
      const socket = connect(sidecarOf(address).mapped(address.port));
      await once(socket, 'connect');
      return socket;
    },
    close,
  };
}

/** Servers from images, on any Docker engine. It needs no rights but those to the engine's socket. */
export const containers: Host = { name: 'containers', missing, remarks, open };
