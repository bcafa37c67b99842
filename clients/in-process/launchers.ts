import { setTimeout as sleep } from 'node:timers/promises';
import type { AdapterFactory, Store } from '../../adapters/contract.ts';
import { type AnyCall, methodsIn, wrapMethods } from '../../adapters/methods.ts';
import { describeCall, messageOf } from '../describe.ts';
import { drivenByContext, type InstanceEvents, type Launch, type Launcher } from '../instance.ts';
import { factoryCopies, loadFactory } from '../load-module.ts';
import { contained, type Origin, quitIfBlocked } from './containment.ts';
import { strayOutput } from './reserved-output.ts';
import { guardSimulation } from './simulation-guard.ts';

/** A signal whose listeners, which are the adapter's code, run contained. */
function containedSignal(signal: AbortSignal, origin: Origin): AbortSignal {
  const inner = new AbortController();
  if (signal.aborted) inner.abort();
  signal.addEventListener('abort', () => contained(origin, () => inner.abort()));
  return inner.signal;
}

/** The same store, with every method run contained. What is no store is left as it is, to be refused. */
function containedStore(store: Store, base: Omit<Origin, 'call'>): Store {
  const contain =
    (call: AnyCall, name: string) =>
    async (...args: unknown[]): Promise<unknown> => {
      const origin = { ...base, call: () => describeCall(name, args) };
      const given = args.map((arg) => (arg instanceof AbortSignal ? containedSignal(arg, origin) : arg));
      const answer = await contained(origin, async () => call(...given));
      // What ends a watch is the adapter's code too.
      return typeof answer === 'function' ? () => contained(origin, answer as () => unknown) : answer;
    };
  if (methodsIn(store).length === 0) return store;
  return { ...wrapMethods(store, contain), close: contain(() => store.close?.(), 'close') as Store['close'] };
}

/** The instances that are running in this process. A guard is in force while there are any. */
class OpenInstances {
  readonly #all = new Set<InstanceEvents>();
  #unguard = (): void => {};

  /** Returns what removes the instance. `guard` is called for the first, and returns what ends the guard. */
  add(events: InstanceEvents, guard: () => () => void): () => void {
    if (this.#all.size === 0) this.#unguard = guard();
    this.#all.add(events);
    return () => {
      if (this.#all.delete(events) && this.#all.size === 0) this.#unguard();
    };
  }
}

const [watched, simulated] = [new OpenInstances(), new OpenInstances()];

/** Watches for a loop in an instance, and returns its `kill` and `close`. Its code cannot be ended, only forgotten. */
function watch({ events, limits }: Launch, forget: () => void) {
  const unwatch = watched.add(events, () => quitIfBlocked(Math.max(limits.startupMs, limits.hangMs)));
  async function close(): Promise<void> {
    forget();
    unwatch();
    events.log(strayOutput());
  }
  return { kill: () => close().then(() => true), close };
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
  const loaded = new AbortController();
  const unwatch = quitIfBlocked(startupMs);
  async function giveUp(): Promise<never> {
    await sleep(startupMs, undefined, { signal: AbortSignal.any([loaded.signal, interrupted]) });
    throw new Error(`its module did not load within ${startupMs / 1000} s, which --set startup-ms=N changes`);
  }
  try {
    const origin = { events: { log, malfunction: log }, call: startUp };
    return await Promise.race([contained(origin, () => factoryCopies(path)), giveUp()]);
  } catch (cause) {
    throw new Error(`the adapter could not start: ${messageOf(cause)}`, { cause });
  } finally {
    loaded.abort();
    unwatch();
  }
}

/** Runs an adapter in virtual time. `copy` returns its factory, with top-level variables of its own. */
export const inSimulation =
  (copy: () => Promise<AdapterFactory>): Launcher =>
  (launch) => {
    const { context, events, random } = launch;
    const ends = watch(launch, simulated.add(events, guardSimulation));
    const origin = { events, random, call: startUp };
    const store = contained({ ...origin, loading: true }, copy).then((make) =>
      contained(origin, async () => containedStore(await make(context), origin)),
    );
    return { store, ...drivenByContext, ...ends };
  };
