import { TaskCancelledError, timeout, TimeoutStrategy } from 'cockatiel';
import type { AdapterFactory, Store } from '../../adapters/contract.ts';
import { type AnyCall, methodsIn, wrapMethods } from '../../adapters/methods.ts';
import { describeCall, messageOf } from '../describe.ts';
import { drivenByContext, type InstanceEvents, type Launch, type Launcher, relayedSignal } from '../instance.ts';
import { factoryCopies, loadFactory } from '../load-module.ts';
import { withModeCheck } from '../mode-check.ts';
import { contained, type Origin, quitIfBlocked } from './containment.ts';
import { strayOutput } from './reserved-output.ts';
import { guardSimulation } from './simulation-guard.ts';

/** The same store, with every method run contained. What is no store is left as it is, to be refused. */
function containedStore(store: Store, base: Omit<Origin, 'call'>): Store {
  const contain =
    (call: AnyCall, name: string) =>
    async (...args: unknown[]): Promise<unknown> => {
      const origin = { ...base, call: () => describeCall(name, args) };
      const run = (work: () => unknown) => contained(origin, work);
      // A signal's listeners are the adapter's code too, and so is what ends a watch.
      const given = args.map((arg) => (arg instanceof AbortSignal ? relayedSignal(arg, run) : arg));
      const answer = await run(async () => call(...given));
      return typeof answer === 'function' ? () => run(answer as () => unknown) : answer;
    };
  if (methodsIn(store).length === 0) return store;
  return {
    ...withModeCheck(wrapMethods(store, contain), base.events.malfunction),
    close: contain(() => store.close?.(), 'close') as Store['close'],
  };
}

/** A guard that is in force for as long as any instance holds it. `start` returns what ends it, as holding it does. */
function sharedGuard(): (start: () => () => void) => () => void {
  const holders = new Set<object>();
  let end: () => void;
  return (start) => {
    const holder = {};
    if (holders.add(holder).size === 1) end = start();
    return () => (holders.delete(holder) && holders.size === 0 ? end() : undefined);
  };
}

const [holdWatchdog, holdSimulationGuard] = [sharedGuard(), sharedGuard()];

/** Watches for a loop in an instance, and returns its `kill` and `close`. Its code cannot be ended, only forgotten. */
function watch({ events, limits }: Launch, forget: () => void) {
  const unwatch = holdWatchdog(() => quitIfBlocked(Math.max(limits.startupMs, limits.hangMs)));
  async function end(): Promise<boolean> {
    forget();
    unwatch();
    events.log(strayOutput());
    return true;
  }
  return { kill: end, close: end };
}

const startUp = (): string => 'its start-up';

/** Runs an adapter in this process: a TypeScript or JavaScript module, or the function that one would export. */
export function inProcess(adapter: string | AdapterFactory): Launcher {
  let factory: AdapterFactory | Promise<AdapterFactory> | undefined;
  const open = new Set<InstanceEvents>();
  let firstStray: string | undefined;

  /** Clients share their module, so a stray error is the concern of all of them, and of all that follow. */
  function malfunction(what: string): void {
    firstStray ??= what;
    for (const events of open) events.malfunction(what);
  }

  return (launch) => {
    const { context, events } = launch;
    open.add(events);
    const ends = watch(launch, () => open.delete(events));
    const base = { events: { log: events.log, malfunction } };
    const store = contained({ ...base, call: startUp }, async () => {
      const make = await (factory ??= typeof adapter === 'string' ? loadFactory(adapter) : adapter);
      return containedStore(await make(context), base);
    });
    // After the start, so that the run is made and judged inconclusive like any other.
    if (firstStray) store.then(() => setImmediate(events.malfunction, firstStray!)).catch(() => {});
    return { store, ...ends };
  };
}

/** Loads a module for the simulation. No instance is checked yet, so the limit is kept here. */
export async function loadForSimulation(
  path: string,
  startupMs: number,
  log: (text: string) => void,
  interrupted: AbortSignal,
): ReturnType<typeof factoryCopies> {
  const unwatch = quitIfBlocked(startupMs);
  const load = () => contained({ events: { log, malfunction: log }, call: startUp }, () => factoryCopies(path));
  try {
    return await timeout(startupMs, TimeoutStrategy.Aggressive).execute(load, interrupted);
  } catch (cause) {
    const late = `its module did not load within ${startupMs / 1000} s, which --set startup-ms=N changes`;
    const why = cause instanceof TaskCancelledError && !interrupted.aborted ? late : messageOf(cause);
    throw new Error(`the adapter could not start: ${why}`, { cause });
  } finally {
    unwatch();
  }
}

/** Runs an adapter in virtual time. `copy` returns its factory, with top-level variables of its own. */
export const inSimulation =
  (copy: () => Promise<AdapterFactory>): Launcher =>
  (launch) => {
    const { context, events, random } = launch;
    const ends = watch(launch, holdSimulationGuard(guardSimulation));
    const origin = { events, random, call: startUp };
    const store = contained({ ...origin, loading: true }, copy).then((make) =>
      contained(origin, async () => containedStore(await make(context), origin)),
    );
    return { store, ...drivenByContext, ...ends };
  };
