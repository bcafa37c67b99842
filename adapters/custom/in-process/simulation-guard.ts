// In the simulation an adapter must depend on nothing real, or its run would mean nothing and could not be replayed.
import { createHook } from 'node:async_hooks';
import { currentOrigin } from './containment.ts';

const useClock = 'with --backend memory time is virtual, so use now(), wallTime() and sleep() of context.clock';
const useStore =
  'memory is a simulation, which only context.store can reach; for your own client choose a real --backend';

const sockets = /^(TCPWRAP|UDPWRAP|PIPEWRAP|GETADDRINFOREQWRAP)$/;

let installed = false;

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

/** Reports a simulated adapter's use of real time or of the network, and seeds its `Math.random`. It stays in force. */
export function guardSimulation(): void {
  if (installed) return;
  installed = true;
  /* oxlint-disable typescript/unbound-method -- each proxy passes its receiver on */
  Date.now = reporting('Date.now()', Date.now);
  globalThis.Date = reporting('new Date()', Date);
  performance.now = reporting('performance.now()', performance.now);
  process.hrtime.bigint = reporting('process.hrtime.bigint()', process.hrtime.bigint);
  process.hrtime = reporting('process.hrtime()', process.hrtime);
  process.uptime = reporting('process.uptime()', process.uptime);
  const { random } = Math;
  Math.random = () => currentOrigin()?.random?.() ?? random();
  createHook({
    init(_, type) {
      if (type === 'PROMISE') return;
      if (type === 'Timeout' || type === 'Immediate') refuse('set a timer on the real clock', useClock);
      else if (sockets.test(type)) refuse('opened a socket', useStore);
    },
  }).enable();
}
