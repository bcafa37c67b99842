import { type ChildProcess, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { searchPath } from '../../adapters/programs.ts';
import type { ServerWatcher } from '../servers/host.ts';
import type { Errands, Notice, Order } from './keeper.ts';

/** The arguments of `unshare`. Without root, a user namespace grants the rights that the others need. */
export const unshareArgs = [
  ...(process.getuid?.() === 0 ? [] : ['--user', '--map-root-user']),
  '--net',
  '--pid',
  '--mount-proc',
  '--kill-child',
];

/** The runner's end of the line to the keeper, which lives in namespaces of the run's own. */
export class Sandbox {
  readonly watchers = new Map<string, ServerWatcher>();
  readonly #keeper: ChildProcess;
  readonly #ended: Promise<never>;
  readonly #pending = new Map<number, PromiseSettlers>();
  #orders = 0;

  constructor() {
    const program = createRequire(import.meta.url).resolve('#keeper');
    // Detached, so that Ctrl-C reaches only the runner, which still needs the servers for its final round.
    this.#keeper = spawn('unshare', [...unshareArgs, process.execPath, program], {
      detached: true,
      env: { PATH: searchPath() },
      stdio: ['pipe', 'ignore', 'pipe', 'ipc'],
    });
    let complaint = '';
    this.#keeper.stderr?.setEncoding('utf8').on('data', (text: string) => (complaint += text));
    this.#keeper.on('message', (notice: Notice, socket) => this.#receive(notice, socket));
    this.#keeper.on('error', (error) => (complaint += error.message));
    this.#ended = new Promise((_, reject) => {
      this.#keeper.on('exit', () => reject(new Error(`the run's namespaces are gone. ${complaint}`.trim())));
    });
    this.#ended.catch((error: Error) => {
      for (const { reject } of this.#pending.values()) reject(error);
    });
  }

  ask<Name extends keyof Errands>(errand: Name, ...args: Parameters<Errands[Name]>): ReturnType<Errands[Name]> {
    const order: Order = { id: this.#orders++, errand, args };
    return new Promise((resolve, reject) => {
      if (!this.#keeper.connected) return resolve(this.#ended);
      this.#pending.set(order.id, { resolve, reject });
      this.#keeper.send(order);
    }) as ReturnType<Errands[Name]>;
  }

  /** Resolves once every process inside has ended. */
  async close(): Promise<void> {
    if (this.#keeper.connected) this.#keeper.disconnect();
    this.#keeper.stdin?.destroy();
    await this.#ended.catch(() => {});
  }

  #receive(notice: Notice, socket: unknown): void {
    if ('output' in notice) return this.watchers.get(notice.server)?.output(notice.output);
    if ('died' in notice) return this.watchers.get(notice.server)?.died(notice.died);
    const settlers = this.#pending.get(notice.id);
    this.#pending.delete(notice.id);
    if (notice.error === undefined) settlers?.resolve(socket ?? notice.result);
    else settlers?.reject(new Error(notice.error));
  }
}

interface PromiseSettlers {
  resolve(this: void, result: unknown): void;
  reject(this: void, error: Error): void;
}
