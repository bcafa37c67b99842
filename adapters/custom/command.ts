import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AdapterContext } from '../contract.ts';
import { methods } from './answers.ts';
import { Conversation } from './conversation.ts';
import type { Instance, Launcher, Overseer } from './instance.ts';
import { ProcessGroup } from './process-group.ts';
import { spell } from './wording.ts';

/** In characters. The longest reply that a workload asks for is a hundredth of it. */
const longestLine = 16 * 2 ** 20;
/** How long a process gets to exit by itself once its input has ended, and its last words to arrive. */
const partingMs = 1000;

const known: readonly unknown[] = [...methods, 'close'];

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Not `readline`, which would keep a line that never ends until memory runs out. */
function readLines(stream: Readable, hear: (line: string) => void, overflow: () => void): void {
  let rest = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    lines.forEach(hear);
    if (rest.length <= longestLine) return;
    overflow();
    stream.destroy();
  });
  stream.on('end', () => rest && hear(rest));
}

/** Makes the first exchange, and answers a store with the methods that the process says it has. */
async function greet(conversation: Conversation, context: AdapterContext): Promise<unknown> {
  const greeting = await conversation.call('start', [context]);
  const offered = isRecord(greeting) ? greeting.methods : undefined;
  if (!Array.isArray(offered) || !offered.every((method) => known.includes(method))) {
    throw new Error(`it answered start with ${spell(offered ?? greeting)}; expected "methods" of ${known.join(', ')}`);
  }
  const translated: Record<string, (...args: never[]) => Promise<unknown>> = {
    watch: conversation.watch.bind(conversation),
    async getWithPrefix(prefix: string) {
      const found = await conversation.call('getWithPrefix', [prefix]);
      return isRecord(found) ? new Map(Object.entries(found)) : found;
    },
    async acquire(...args: unknown[]) {
      const grant = await conversation.call('acquire', args);
      // Most languages have no `undefined` for a missing token.
      return isRecord(grant) && grant.token === null ? {} : grant;
    },
  };
  return Object.fromEntries(
    offered.map((name: string) => [name, translated[name] ?? ((...args: unknown[]) => conversation.call(name, args))]),
  );
}

function launch(command: string, context: AdapterContext, overseer: Overseer): Instance {
  const group = new ProcessGroup(command);
  const { leader } = group;
  const conversation = new Conversation((line) => leader.stdin.write(line), overseer);
  let complaints = '';
  let dismissed = false;

  // A write to a process that has died fails, and its exit says more.
  leader.stdin.on('error', () => {});
  leader.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaints = (complaints + text).slice(-1000);
    overseer.log(text);
  });
  readLines(
    leader.stdout,
    (line) => conversation.hear(line),
    () => overseer.malfunction(`sent a line of more than ${longestLine} characters ${conversation.during}`),
  );

  const drained = new Promise((resolve) => leader.on('close', resolve));
  const ended = new Promise<string>((resolve) => {
    leader.on('error', (error) => resolve(`could not be run (${error.message})`));
    leader.on('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`));
  }).then(async (how) => {
    await Promise.race([drained, sleep(partingMs, undefined, { ref: false })]);
    if (dismissed) return;
    const lastWords = complaints.trim().split('\n').at(-1)?.slice(0, 200);
    overseer.malfunction(`${how} ${conversation.during}${lastWords ? `; it last printed "${lastWords}"` : ''}`);
  });

  return {
    store: greet(conversation, context),
    pause() {
      const stopped = group.signal('SIGSTOP');
      return async () => group.signal('SIGCONT') && stopped;
    },
    clue: () => conversation.strayLine && `it printed ${spell(conversation.strayLine)}, which is no reply`,
    async dispose() {
      dismissed = true;
      leader.stdin.end();
      await Promise.race([ended, sleep(partingMs, undefined, { ref: false })]);
      group.kill();
      await ended;
      for (const stream of [leader.stdin, leader.stdout, leader.stderr]) stream.destroy();
    },
  };
}

/** Runs an adapter as a shell command, with one process for each client. */
export function asCommand(command: string): Launcher {
  if (process.platform === 'win32') throw new Error('--adapter-command needs signals, which Windows lacks; use WSL');
  if (command.trim() === '') throw new Error('--adapter-command is empty; give one such as "java -jar adapter.jar"');
  return (context, overseer) => launch(command, context, overseer);
}
