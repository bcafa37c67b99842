// In the simulation an adapter must depend on nothing real, or its run would mean nothing and could not be replayed.
import { createHook } from 'node:async_hooks';
import { currentOrigin } from './containment.ts';

const useClock = 'with --backend memory time is virtual, so use now(), wallTime() and sleep() of context.clock';
const useStore =
  'memory is a simulation, which only context.store can reach; for your own client choose a real --backend';

const waitOnlyForUs = 'with --backend memory it may wait only for context.clock and context.store';

const sockets = /^(TCPWRAP|UDPWRAP|PIPEWRAP|GETADDRINFOREQWRAP)$/;
const otherWaits = /^(FSREQ|FILEHANDLE|PROCESSWRAP|WORKER)/;

function refuse(what: string, advice: string): void {
  const origin = currentOrigin();
  if (origin?.random) origin.events.malfunction(`${what} during ${origin.call()}; ${advice}`);
}

/** The same function or class, which reports each call from a simulated adapter. */
function reporting<Reader extends object>(name: string, reader: Reader): Reader {
  const report = (): void => {
    // The loader times its own work. A time that the module keeps is of use only beside a later one, which is reported.
    if (!currentOrigin()?.loading) refuse(`read the real clock, with ${name},`, useClock);
  };
  return new Proxy(reader, {
    apply(target, self, args) {
      report();
      return Reflect.apply(target as Function, self, args);
    },
    construct(target, args, subclass) {
      if (args.length === 0) report();
      return Reflect.construct(target as Function, args, subclass);
    },
  });
}

const hook = createHook({
  init(_, type) {
    if (type === 'PROMISE') return;
    if (type === 'Timeout' || type === 'Immediate') refuse('set a timer on the real clock', useClock);
    else if (sockets.test(type)) refuse('opened a socket', useStore);
    else if (otherWaits.test(type)) refuse('waited for a file, a process or a thread', waitOnlyForUs);
  },
});

/** Replaces a method, and returns what puts it back. */
function replace<Owner, Name extends keyof Owner>(
  owner: Owner,
  name: Name,
  by: (old: Owner[Name]) => Owner[Name],
): () => void {
  const old = owner[name];
  owner[name] = by(old);
  return () => (owner[name] = old);
}

/**
 * Reports a simulated adapter's use of real time or of the network, and seeds its `Math.random`, until the function that
 * it returns is called. Other code in this process sees no difference.
 */
export function guardSimulation(): () => void {
  const restorers = [
    replace(Date, 'now', (now) => reporting('Date.now()', now)),
    replace(globalThis, 'Date', (date) => reporting('new Date()', date)),
    replace(Date.prototype as { constructor: unknown }, 'constructor', () => Date),
    replace(performance, 'now', (now) => reporting('performance.now()', now)),
    replace(process.hrtime, 'bigint', (bigint) => reporting('process.hrtime.bigint()', bigint)),
    replace(process, 'hrtime', (hrtime) => reporting('process.hrtime()', hrtime)),
    replace(process, 'uptime', (uptime) => reporting('process.uptime()', uptime)),
    replace(Math, 'random', (random) => () => currentOrigin()?.random?.() ?? random()),
  ];
  hook.enable();
  return () => {
    hook.disable();
    for (const restore of restorers.toReversed()) restore();
  };
}
