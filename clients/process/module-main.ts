// The program that runs an adapter's module in a process of its own, and speaks the protocol for it on descriptor 3.
// Its arguments are the module's path and the methods of `context.store`.
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import type { AdapterClock, AdapterContext, AdapterFactory } from '../../adapters/contract.ts';
import { type AnyCall, type Method, methodRules, methodsIn, wrapMethods } from '../../adapters/methods.ts';
import { describeValue, messageOf, wrongAnswer } from '../describe.ts';
import { loadFactory } from '../load-module.ts';
import { withModeCheck } from '../mode-check.ts';
import { features, type Message, ProtocolEnd } from './protocol.ts';

const [path, ...storeMethods] = process.argv.slice(2);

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

const served = { start, setClockOffset: (offsetMs: number) => void (clockOffsetMs = Math.round(offsetMs)) };
const socket = new Socket({ fd: 3 });
/** The replies that are ready at one moment go out in one write, which spares the runner a read for each. */
function write(line: string): void {
  socket.cork();
  socket.write(line);
  queueMicrotask(() => process.nextTick(() => socket.uncork()));
}
const end = new ProtocolEnd(write, served);
const malfunction = (what: string): void => end.channel.tell('malfunction', what);

/** The answer is checked here, since JSON would turn some wrong ones into right ones. A wrong one gets no reply. */
const checked =
  (call: AnyCall, method: Method): AnyCall =>
  async (...args) => {
    const answer = await call(...args);
    const wrong = wrongAnswer(method, args, answer);
    if (wrong) return new Promise(() => malfunction(wrong));
    // Where any answer will do, it may be one that JSON cannot carry.
    return methodRules[method].fits(undefined) ? undefined : answer;
  };

async function loadSharingCompiledCode(): Promise<AdapterFactory> {
  const compiled = new Map((await end.channel.call('compiled')) as [string, string][]);
  const known = compiled.size;
  const factory = await loadFactory(path, compiled);
  for (const [key, code] of [...compiled].slice(known)) end.channel.tell('addCompiled', key, code);
  return factory;
}

async function start(given: AdapterContext): Promise<unknown> {
  const store = (storeMethods.length > 0 ? end.remote(storeMethods) : undefined) as AdapterContext['store'];
  const adapter = await (await loadSharingCompiledCode())({ ...given, clock, store });
  const offered = methodsIn(adapter);
  if (offered.length === 0) {
    throw new Error(`it gave ${describeValue(adapter)}; expected a store with methods such as get or campaign`);
  }
  Object.assign(served, withModeCheck(wrapMethods(adapter, checked), malfunction), {
    close: () => Promise.resolve(adapter.close?.()).then(() => {}),
  });
  return { methods: [...offered, 'close'], features: features.map(({ name }) => name) };
}

process.on('uncaughtException', (error) => {
  console.error(inspect(error));
  const threw = `threw "${messageOf(error)}" from a background task`;
  malfunction(`${threw}; expected an error to reject a call, or to be handled`);
});

createInterface(socket)
  .on('line', (line) => end.receive(JSON.parse(line) as Message))
  .on('close', () => process.exit(0));
