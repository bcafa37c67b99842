// The first process of a run's own PID, mount and network namespaces. It does there what the runner asks, and exits
// when the runner is gone, upon which the kernel kills every server and frees the network and the data. That is why
// nothing is left even after `kill -9`.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Address } from '../../adapters/backend.ts';

export type Errands = typeof errands;

export interface Order {
  id: number;
  errand: keyof Errands;
  args: unknown[];
}

export type Notice =
  | { id: number; result?: unknown; error?: string }
  | { server: string; output: string }
  | { server: string; died: string };

const running = new Map<string, ChildProcess>();

const tell = (notice: Notice, socket?: Socket): unknown => process.send?.(notice, socket, {}, () => {});

const errands = {
  async run([command, ...args]: string[]): Promise<string> {
    return (await promisify(execFile)(command, args)).stdout;
  },

  async write(path: string, content: string): Promise<void> {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  },

  async start(server: string, [command, ...args]: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<void> {
    const child = spawn(command, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
    running.set(server, child);
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (output: string) => tell({ server, output }));
    }
    child.on('close', (code, signal) => {
      if (running.get(server) !== child) return;
      running.delete(server);
      tell({ server, died: signal ? `was ended by ${signal}` : `exited with code ${code}` });
    });
    await once(child, 'spawn');
  },

  async pause(server: string): Promise<boolean> {
    const child = running.get(server);
    if (!child?.kill('SIGSTOP')) return false;
    for (let look = 0; look < 500; look++) {
      if (/^State:\s+T/m.test(await readFile(`/proc/${child.pid}/status`, 'utf8'))) return true;
      await sleep(2);
    }
    return false;
  },

  async resume(server: string): Promise<void> {
    running.get(server)?.kill('SIGCONT');
  },

  async kill(server: string): Promise<boolean> {
    const child = running.get(server);
    running.delete(server);
    if (!child?.kill('SIGKILL')) return false;
    await once(child, 'exit');
    return true;
  },

  /** A socket stays in the namespace that it was made in, so the runner gets a direct line by being handed this one. */
  async dial(address: Address): Promise<Socket> {
    // Paused, so that the server's first bytes are left for the runner to read.
    const socket = new Socket().pause().connect(address);
    await once(socket, 'connect');
    return socket;
  },
};

// The channel's own `disconnect` will not do: Node holds it back for ever while a socket is waiting to be acknowledged.
process.stdin.on('close', () => process.exit()).resume();
process.on('message', ({ id, errand, args }: Order) => {
  (errands[errand] as (...args: unknown[]) => Promise<unknown>)(...args).then(
    (result) => (result instanceof Socket ? tell({ id }, result) : tell({ id, result })),
    (error: Error & { stderr?: string }) => tell({ id, error: error.stderr?.trim() || error.message }),
  );
});
