// The first process of a run's own PID, mount and network namespaces. It does there what the runner asks, and exits
// when the runner is gone, upon which the kernel kills every server and frees the network and the data. That is why
// nothing is left even after `kill -9`.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { Socket } from 'node:net';
import { promisify } from 'node:util';
import type { Address, CommandResult } from '../../adapters/backend.ts';
import { type Ending, ProcessTree } from '../../adapters/processes/tree.ts';
import { type Call, type Reply, RequestChannel } from '../../adapters/request-channel.ts';

export interface TreeSpec {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export type SupervisorMethods = typeof methods;

/** What the supervisor tells the runner of a server. */
export interface ServerEvents {
  output(server: string, text: string): void;
  died(server: string, how: string): void;
}

/** Only the end of a command's output is kept. */
const mostOutput = 1024 * 1024;

const running = new Map<string, ProcessTree>();

/** The replies to `dial` that have yet to be sent, the newest last. */
const dialled: { id: number; socket: Socket }[] = [];
let isHandingOver = false;

/**
 * The runner receives one socket in each turn of its event loop, so a crowd of clients can dial faster than that. The
 * newest goes first: in the order of arrival, every client would time out before its turn and dial again, without end.
 * Node's own queue would also keep all other replies waiting behind the sockets.
 */
function handOver(): void {
  const next = dialled.pop();
  isHandingOver = next !== undefined;
  if (next) process.send?.({ id: next.id }, next.socket, {}, handOver);
}

function send(message: Call | Reply): void {
  if (!('result' in message && message.result instanceof Socket)) return void process.send?.(message, () => {});
  dialled.push({ id: message.id, socket: message.result });
  if (!isHandingOver) handOver();
}

const runner: RequestChannel<ServerEvents> = new RequestChannel(send, ({ method, args }) =>
  Reflect.apply(methods[method as keyof SupervisorMethods], methods, args),
);

/** `ended` also waits for the last output. */
function startTree({ argv, ...options }: TreeSpec, output: (text: string) => void) {
  const tree = new ProcessTree(argv, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const stream of [tree.leader.stdout, tree.leader.stderr]) stream.setEncoding('utf8').on('data', output);
  const ended = new Promise<Ending>((resolve) => tree.leader.on('close', () => resolve(tree.ended)));
  return { tree, ended };
}

const methods = {
  /** Runs a program of the host's own. */
  async exec([command, ...args]: string[], cwd?: string): Promise<string> {
    return promisify(execFile)(command, args, { cwd }).then(
      ({ stdout }) => stdout,
      ({ stderr, message }: Error & { stderr?: string }) => Promise.reject(new Error(stderr?.trim() || message)),
    );
  },

  /** Runs a recipe's command to its end. Whatever it started ends with it. */
  async run(spec: TreeSpec, timeoutMs: number): Promise<CommandResult> {
    let output = '';
    let timedOut: string | undefined;
    const { tree, ended } = startTree(spec, (text) => (output = (output + text).slice(-mostOutput)));
    const timer = setTimeout(() => {
      timedOut = `did not end within ${timeoutMs / 1000} s`;
      void tree.kill();
    }, timeoutMs);
    const { succeeded, how } = await ended;
    clearTimeout(timer);
    return { failure: succeeded ? undefined : (timedOut ?? how), output };
  },

  async start(server: string, spec: TreeSpec): Promise<void> {
    const { tree, ended } = startTree(spec, (output) => runner.tell('output', server, output));
    running.set(server, tree);
    void ended.then(({ how }) => {
      if (running.get(server) !== tree) return;
      running.delete(server);
      runner.tell('died', server, how);
    });
  },

  pause: async (server: string): Promise<boolean> => running.get(server)?.pause() ?? false,

  resume: async (server: string): Promise<boolean> => running.get(server)?.resume() ?? false,

  async kill(server: string): Promise<boolean> {
    const tree = running.get(server);
    running.delete(server);
    return tree?.kill() ?? false;
  },

  /** A socket stays in the namespace that it was made in, so the runner gets a direct line by being handed this one. */
  async dial(address: Address, from?: string): Promise<Socket> {
    // Paused, so that the server's first bytes are left for the runner to read.
    const socket = new Socket().pause().connect({ ...address, localAddress: from ?? undefined });
    await once(socket, 'connect');
    return socket;
  },
};

// The channel's own `disconnect` will not do: Node holds it back for ever while a socket is waiting to be acknowledged.
process.stdin.on('close', () => process.exit()).resume();
process.on('message', (message: Call | Reply) => runner.receive(message));
