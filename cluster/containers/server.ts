import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { CommandResult, NodeCommand, Server } from '../../adapters/backend.ts';
import type { ServerProcess, ServerWatcher } from '../servers/host.ts';
import { causeOf, type Container, type Engine } from './engine.ts';
import { runLabel } from './leftovers.ts';
import { directory, type RunOnEngine, type Sidecar } from './sidecar.ts';

/** Where a node's containers run, from what image, and as whom. */
interface ContainerNode extends RunOnEngine {
  sidecar: Sidecar;
  image: string;
  user: string;
}

/** The image's own user, or `nobody` in the place of root. */
export async function userOf(engine: Engine, image: string): Promise<string> {
  const { User } = (await engine.container.dockerode.getImage(image).inspect()).Config;
  return /^(root|0)?(:|$)/.test(User ?? '') ? '65534:65534' : User;
}

/** Makes a container that shares the network, the process ids and the folder of the node's sidecar. */
function createOnNode({ engine, run, sidecar, image, user }: ContainerNode, server: Server, OpenStdin = false) {
  const joined = `container:${sidecar.container.id}`;
  return engine.container.create({
    name: `${run}-${sidecar.node.name}-${server.name}`,
    Image: image,
    User: user,
    Entrypoint: [server.command],
    Cmd: server.args,
    Env: Object.entries({ HOME: directory, ...server.env }).map((pair) => pair.join('=')),
    WorkingDir: directory,
    OpenStdin,
    Labels: { [runLabel]: run },
    Healthcheck: { Test: ['NONE'] },
    HostConfig: { NetworkMode: joined, PidMode: joined, VolumesFrom: [sidecar.container.id] },
  });
}

const startFrom = (image: string, container: Container, command: string): Promise<unknown> =>
  container.start().catch((error: Error) => {
    throw new Error(`cannot start ${command} from the image ${image}: ${causeOf(error)}`);
  });

/** Runs a recipe's commands on one node, in an idle container of the server's image that starts on first use. */
export function commandRunner(node: ContainerNode) {
  let idle: Promise<Container> | undefined;
  async function startIdle(): Promise<Container> {
    const container = await createOnNode(node, { name: 'commands.idle', command: '/bin/sh', args: [] }, true);
    await startFrom(node.image, container, '/bin/sh');
    return container;
  }
  return async ({ command, args, env }: NodeCommand, timeoutMs: number): Promise<CommandResult> => {
    const container = await (idle ??= startIdle());
    const ended = node.engine.container
      .exec(container, [command, ...args], { env, log: false })
      .then(({ exitCode, output }) => ({
        failure: exitCode === 0 ? undefined : `exited with code ${exitCode}`,
        output,
      }));
    // The engine cannot end one command. One that hangs goes with its container, at the end of the run.
    const timedOut = { failure: `did not end within ${timeoutMs / 1000} s`, output: '' };
    return Promise.race([ended, sleep(timeoutMs, timedOut, { ref: false })]);
  };
}

/** Starts one server in a container of its own. The image needs nothing but the server. */
export async function startServer(node: ContainerNode, server: Server, watcher: ServerWatcher): Promise<ServerProcess> {
  let container = await createOnNode(node, server);
  let addedEnv = {};
  /** Resolves when the present process has ended. Absent once we have killed it, or it has died. */
  let life: Promise<unknown> | undefined;

  async function restart(env = {}): Promise<void> {
    // A container's environment is fixed when it is made.
    if (!isDeepStrictEqual(env, addedEnv)) {
      await container.remove({ force: true, v: true });
      container = await createOnNode(node, { ...server, env: { ...server.env, ...env } });
      addedEnv = env;
    }
    const frames = await container.attach({ stream: true, stdout: true, stderr: true });
    const output = new PassThrough().setEncoding('utf8').on('data', (text: string) => watcher.output(text));
    container.modem.demuxStream(frames, output, output);
    const silence = once(frames, 'close').catch(() => {});
    await startFrom(node.image, container, server.command);
    const ended = Promise.all([container.wait(), silence])
      .then(() => container.inspect())
      .then(
        ({ State }) => (State.OOMKilled ? 'ran out of memory' : `exited with code ${State.ExitCode}`),
        (error: unknown) => `is gone from the engine (${causeOf(error)})`,
      )
      .then((how) => {
        if (life !== ended) return;
        life = undefined;
        watcher.died(how);
      });
    life = ended;
  }

  let paused = false;
  await restart();
  return {
    async pause() {
      if (!life) return;
      await container.pause().catch((error: unknown) => {
        throw new Error(`docker pause failed on ${node.sidecar.node.name}: ${causeOf(error)}`);
      });
      paused = true;
    },
    async resume() {
      if (!paused) return false;
      await container.unpause();
      paused = false;
      return true;
    },
    async kill() {
      const ending = life;
      life = undefined;
      if (!ending) return false;
      paused = false;
      await container.kill();
      await ending;
      return true;
    },
    restart,
  };
}
