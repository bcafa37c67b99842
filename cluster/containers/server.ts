import { once } from 'node:events';
import { posix } from 'node:path';
import { PassThrough } from 'node:stream';
import type { Server } from '../../adapters/backend.ts';
import type { ServerProcess, ServerWatcher } from '../servers/host.ts';
import { causeOf } from './engine.ts';
import { runLabel } from './leftovers.ts';
import { directory, type Sidecar, type Site } from './sidecar.ts';

const writeFile = 'umask 0 && mkdir -p "$1" && printf %s "$3" > "$2"';

/** Starts one server in a container that joins its node's sidecar. The image needs nothing but the server. */
export async function startServer(
  { engine, run }: Site,
  sidecar: Sidecar,
  image: string,
  { name, command, args, env = {}, files = {} }: Server,
  watcher: ServerWatcher,
): Promise<ServerProcess> {
  for (const [path, content] of Object.entries(files)) {
    const file = posix.join(directory, path);
    await sidecar.exec(['sh', '-c', writeFile, 'sh', posix.dirname(file), file, content]);
  }
  const joined = `container:${sidecar.container.id}`;
  const container = await engine.container.create({
    name: `${run}-${sidecar.node.name}-${name}`,
    Image: image,
    Entrypoint: [command],
    Cmd: args,
    Env: Object.entries({ HOME: directory, ...env }).map(([variable, value]) => `${variable}=${value}`),
    WorkingDir: directory,
    Labels: { [runLabel]: run },
    Healthcheck: { Test: ['NONE'] },
    HostConfig: { NetworkMode: joined, PidMode: joined, VolumesFrom: [sidecar.container.id] },
  });

  /** Resolves when the present process has ended. Absent once we have killed it, or it has died. */
  let life: Promise<unknown> | undefined;

  async function restart(): Promise<void> {
    const frames = await container.attach({ stream: true, stdout: true, stderr: true });
    const output = new PassThrough().setEncoding('utf8').on('data', (text: string) => watcher.output(text));
    container.modem.demuxStream(frames, output, output);
    const silence = once(frames, 'close').catch(() => {});
    await container.start().catch((error: Error) => {
      throw new Error(`cannot start ${command} from the image ${image}: ${causeOf(error)}`);
    });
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
      if (life)
        paused = await container.pause().then(
          () => true,
          () => false,
        );
      return paused;
    },
    async resume() {
      if (paused) await container.unpause();
      paused = false;
    },
    async kill() {
      const ending = life;
      life = undefined;
      if (!ending) return false;
      await container.kill();
      await ending;
      return true;
    },
    restart,
  };
}
