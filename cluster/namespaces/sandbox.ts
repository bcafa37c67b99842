import { type ChildProcess, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { searchPath } from '../../adapters/programs.ts';
import type { ServerWatcher } from '../servers/host.ts';
import type { SupervisorMethods, SupervisorMessage, SupervisorCall } from './supervisor.ts';

/** The arguments of `unshare`. Without root, a user namespace grants the rights that the others need. */
export const unshareArgs = [
  ...(process.getuid?.() === 0 ? [] : ['--user', '--map-root-user']),
  '--net',
  '--ipc',
  '--pid',
  '--mount-proc',
  '--kill-child',
];

/** The runner's end of the channel to the supervisor, which lives in namespaces of the run's own. */
export class Sandbox {
  readonly watchers = new Map<string, ServerWatcher>();
  readonly #supervisor: ChildProcess;
  readonly #ended: Promise<never>;
  readonly #pending = new Map<number, PromiseSettlers>();
  #calls = 0;

  constructor() {
    const program = createRequire(import.meta.url).resolve('#supervisor');
    // Detached, so that Ctrl-C reaches only the runner, which still needs the servers for its final round.
    this.#supervisor = spawn('unshare', [...unshareArgs, process.execPath, program], {
      detached: true,
      env: { PATH: searchPath() },
      stdio: ['pipe', 'ignore', 'pipe', 'ipc'],
    });
    let stderr = '';
    this.#supervisor.stderr?.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    this.#supervisor.on('message', (message: SupervisorMessage, socket) => this.#receive(message, socket));
    this.#supervisor.on('error', (error) => (stderr += error.message));
    this.#ended = new Promise((_, reject) => {
      this.#supervisor.on('exit', () => reject(new Error(`the run's namespaces are gone. ${stderr}`.trim())));
    });
    this.#ended.catch((error: Error) => {
      for (const { reject } of this.#pending.values()) reject(error);
    });
  }

  call<Name extends keyof SupervisorMethods>(
    method: Name,
    ...args: Parameters<SupervisorMethods[Name]>
  ): ReturnType<SupervisorMethods[Name]> {
    const call: SupervisorCall = { id: this.#calls++, method, args };
    return new Promise((resolve, reject) => {
      if (!this.#supervisor.connected) return resolve(this.#ended);
      this.#pending.set(call.id, { resolve, reject });
      this.#supervisor.send(call);
    }) as ReturnType<SupervisorMethods[Name]>;
  }

  /** Resolves once every process inside has ended. */
  async close(): Promise<void> {
    if (this.#supervisor.connected) this.#supervisor.disconnect();
    this.#supervisor.stdin?.destroy();
    await this.#ended.catch(() => {});
  }

  #receive(message: SupervisorMessage, socket: unknown): void {
    if ('output' in message) return this.watchers.get(message.server)?.output(message.output);
    if ('died' in message) return this.watchers.get(message.server)?.died(message.died);
    const settlers = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if (message.error === undefined) settlers?.resolve(socket ?? message.result);
    else settlers?.reject(new Error(message.error));
  }
}

interface PromiseSettlers {
  resolve(this: void, result: unknown): void;
  reject(this: void, error: Error): void;
}
