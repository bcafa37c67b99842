import { type Duplex, PassThrough } from 'node:stream';
import type { Ending } from '../../adapters/processes/tree.ts';
import type { ContainerNetwork } from '../../cluster/containers/client-network.ts';
import { causeOf, type Container } from '../../cluster/containers/engine.ts';
import { runLabel } from '../../cluster/containers/leftovers.ts';
import { directory } from '../../cluster/containers/sidecar.ts';
import { questionOn, questionShell } from './question.ts';
import type { Job, Site, Variables } from './site.ts';

type ContainerHost = Awaited<ReturnType<ContainerNetwork['join']>>;

/** Where a container has the program file's folder. */
const workingFolder = '/program';

const environmentOf = (variables: Variables): string[] => Object.entries(variables).map((pair) => pair.join('='));

const succeeds = (request: Promise<unknown>): Promise<boolean> =>
  request.then(
    () => true,
    () => false,
  );

/** A container that has just started. */
function jobOf(container: Container, output: Job['output']): Job {
  let hasEnded = false;
  let killed: Promise<boolean> | undefined;
  /** The engine takes no signal for a paused container, and one request must not overtake another. */
  let turn: Promise<unknown> = Promise.resolve();
  const ended = container
    .wait()
    .then(
      ({ StatusCode: code }: { StatusCode: number }): Ending => ({
        succeeded: code === 0,
        how: `exited with code ${code}`,
      }),
      (error: unknown): Ending => ({ succeeded: false, how: `is gone from the engine (${causeOf(error)})` }),
    )
    .finally(() => (hasEnded = true));
  return {
    output,
    ended,
    terminate: () => void (turn = turn.then(() => succeeds(container.kill({ signal: 'SIGTERM' })))),
    pause() {
      const paused = turn.then(() => succeeds(container.pause()));
      let heal!: () => void;
      const resumed = new Promise<void>((resolve) => (heal = resolve)).then(
        async () => (await paused) && succeeds(container.unpause()),
      );
      turn = resumed;
      return () => {
        heal();
        return resumed;
      };
    },
    async kill() {
      const wasRunning = !hasEnded && !killed;
      return (await (killed ??= succeeds(container.remove({ force: true, v: true })))) && wasRunning;
    },
  };
}

/** Runs each command in a container of `image`, which shares the network of the client's sidecar and has the file's `folder`. */
export function containerSite({ engine, run, sidecar, leave }: ContainerHost, image: string, folder: string): Site {
  const joined = `container:${sidecar.container.id}`;
  const containers = new WeakMap<Job, Container>();
  let folders = 0;
  return {
    async newFolder(files) {
      const path = `${directory}/${++folders}`;
      const script = `rm -rf ${directory}/*; mkdir -m 777 "$0"; while [ $# -gt 0 ]; do printf %s "$2" > "$0/$1"; shift 2; done`;
      await sidecar.exec(['sh', '-ec', script, path, ...Object.entries(files).flat()]);
      return path;
    },
    async start(command, variables) {
      const container = await engine.container.create({
        Image: image,
        Entrypoint: ['/bin/sh', '-c', command],
        Cmd: [],
        Env: environmentOf(variables),
        WorkingDir: workingFolder,
        Tty: true,
        Labels: { [runLabel]: run },
        Healthcheck: { Test: ['NONE'] },
        HostConfig: {
          NetworkMode: joined,
          PidMode: joined,
          VolumesFrom: [sidecar.container.id],
          Mounts: [{ Type: 'bind', Source: folder, Target: workingFolder }],
          LogConfig: { Type: 'none', Config: {} },
        },
      });
      const attached = await container.attach({ stream: true, stdout: true, stderr: true });
      const output = attached.pipe(new PassThrough()).setEncoding('utf8');
      attached.on('error', () => {}).on('close', () => output.end());
      await container.start().catch((error: unknown) => {
        throw new Error(`cannot start /bin/sh from the image ${image}: ${causeOf(error)}`);
      });
      const job = jobOf(container, output);
      containers.set(job, container);
      return job;
    },
    async question(command, _, job) {
      const [container, output] = [containers.get(job)!, new PassThrough()];
      // It fails if the program has exited already, and then nothing leads.
      const shell = await container
        .exec({ Cmd: questionShell(command), AttachStdin: true, AttachStdout: true })
        .then((exec): Promise<Duplex> => exec.start({ hijack: true, stdin: true }))
        .catch(() => new PassThrough().destroy());
      container.modem.demuxStream(shell, output, output);
      shell.on('close', () => output.end());
      if (shell.destroyed) output.end();
      return questionOn(shell, output, async () => shell.destroy());
    },
    close: leave,
  };
}
