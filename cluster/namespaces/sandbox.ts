import { type ChildProcess, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { searchPath } from '../../adapters/programs.ts';
import { type Call, type Reply, RequestChannel } from '../../adapters/request-channel.ts';
import type { ServerWatcher } from '../servers/host.ts';
import type { ServerEvents, SupervisorMethods } from './supervisor.ts';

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
  readonly #ended: Promise<void>;
  readonly #channel = new RequestChannel<SupervisorMethods>(
    // A message to a supervisor that has died fails, and its exit says more.
    (message) => this.#supervisor.send(message, () => {}),
    ({ method, args: [server, text] }) =>
      this.watchers.get(String(server))?.[method as keyof ServerEvents](String(text)),
  );
  readonly call = this.#channel.call.bind(this.#channel);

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
    this.#supervisor.on('message', (message: Call | Reply, socket) =>
      this.#channel.receive(socket ? { ...message, result: socket } : message),
    );
    this.#supervisor.on('error', (error) => (stderr += error.message));
    this.#ended = new Promise((resolve) => this.#supervisor.on('exit', resolve)).then(() =>
      this.#channel.close(new Error(`the run's namespaces are gone. ${stderr}`.trim())),
    );
  }

  /** Resolves once every process inside has ended. */
  async close(): Promise<void> {
    if (this.#supervisor.connected) this.#supervisor.disconnect();
    this.#supervisor.stdin?.destroy();
    await this.#ended;
  }
}
