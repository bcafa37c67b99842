// The program that runs an elector's module in a process of its own, and speaks the JSON Lines protocol for it.
// Its arguments are the module's path and the methods of `context.store`.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { type AdapterClock, type AdapterContext, NotApplied } from '../../adapters/contract.ts';
import { type Method, methods, wrongAnswer } from '../answers.ts';
import { describeValue, messageOf } from '../describe.ts';
import { loadFactory } from '../load-module.ts';
import type { FromModule, ToModule } from './module-messages.ts';
import { protocolLine } from './stdio-client.ts';

type Callable = (...args: unknown[]) => unknown;

const [path, ...storeMethods] = process.argv.slice(2);
const writeReply = process.stdout.write.bind(process.stdout);
const send = (message: FromModule): void => void process.send!(message, () => {});
const malfunction = (what: string): void => send({ type: 'malfunction', what });

// Output without a line break would otherwise run into the next reply.
process.stdout.write = process.stderr.write.bind(process.stderr);

process.on('uncaughtException', (error) => {
  console.error(inspect(error));
  malfunction(
    `threw "${messageOf(error)}" from a background task; expected an error to reject a call, or to be handled`,
  );
});

let clockOffsetMs = 0;
const trueNow = Date.now;
Date.now = () => trueNow() + clockOffsetMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], subclass),
});

const clock: AdapterClock = {
  now: () => performance.now(),
  wallTime: () => Date.now(),
  sleep: (ms, signal) => sleep(Math.min(Math.ceil(ms), 2 ** 31 - 1), undefined, { signal }).catch(() => {}),
};

const storeCalls = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
const listeners = new Map<number, Callable>();
let lastStoreCall = 0;

async function callStore(method: string, args: unknown[]): Promise<unknown> {
  const id = ++lastStoreCall;
  if (method === 'watch') listeners.set(id, args.pop() as Callable);
  const result = await new Promise((resolve, reject) => {
    storeCalls.set(id, { resolve, reject });
    send({ type: 'call', id, method, args });
  }).finally(() => storeCalls.delete(id));
  if (method !== 'watch') return result;
  return () => {
    listeners.delete(id);
    send({ type: 'unwatch', id });
  };
}

process.on('message', (message: ToModule) => {
  if (message.type === 'clock-offset') clockOffsetMs = Math.round(message.offsetMs);
  else if (message.type === 'change') listeners.get(message.id)?.(message.key, message.value);
  else if (message.type === 'result') storeCalls.get(message.id)?.resolve(message.result);
  else storeCalls.get(message.id)?.reject(new (message.notApplied ? NotApplied : Error)(message.message));
});

let adapter: Record<string, Callable | undefined> | undefined;
const campaigns = new Map<unknown, AbortController>();

async function start(given: AdapterContext): Promise<unknown> {
  const calls = storeMethods.map((method) => [method, (...args: unknown[]) => callStore(method, args)]);
  const store = calls.length > 0 ? Object.fromEntries(calls) : undefined;
  adapter = (await (await loadFactory(path))({ ...given, clock, store })) as typeof adapter;
  const offered = [...methods, 'close'].filter((method) => typeof adapter?.[method] === 'function');
  if (offered.length > 0) return { methods: offered };
  throw new Error(`it gave ${describeValue(adapter)}; expected an object with campaign and resign`);
}

/** The answer is checked here, since JSON would turn some wrong ones into right ones. A wrong one gets no reply. */
async function checked(method: Method, args: unknown[]): Promise<unknown> {
  const answer = await adapter![method]!(...args);
  const wrong = wrongAnswer(method, args, answer);
  return wrong ? new Promise(() => malfunction(wrong)) : answer;
}

async function campaign(id: number, args: unknown[]): Promise<unknown> {
  const cancelled = new AbortController();
  campaigns.set(id, cancelled);
  const answer = await checked('campaign', [...args, cancelled.signal]).finally(() => campaigns.delete(id));
  if (answer === null) return null;
  const { token, ttlMs } = answer as { token?: unknown; ttlMs?: unknown };
  return { token: typeof token === 'bigint' ? String(token) : token, ttlMs };
}

async function perform(id: number, method: string, args: unknown[]): Promise<unknown> {
  if (method === 'start') return start(args[0] as AdapterContext);
  if (method === 'campaign') return campaign(id, args);
  if (method === 'cancel') return campaigns.get(args[0])?.abort();
  if (method === 'leads') return checked(method, args);
  await adapter![method]!(...args);
  return undefined;
}

createInterface(process.stdin)
  .on('line', (line) => {
    const { id, method, args } = JSON.parse(line) as { id: number; method: string; args: unknown[] };
    perform(id, method, args).then(
      (result) => writeReply(protocolLine({ id, result })),
      (error: unknown) => {
        const notApplied = error instanceof Error && error.name === 'NotApplied';
        writeReply(protocolLine({ id, error: messageOf(error), notApplied }));
      },
    );
  })
  .on('close', () => process.exit(0));
