import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AdapterFactory } from '../adapters/contract.ts';
import { methods } from './answers.ts';
import { describeCall } from './describe.ts';
import { contained, type Origin, quitIfBlocking } from './in-process/containment.ts';
import { guardSimulation } from './in-process/simulation-guard.ts';
import { watchEventLoop } from './in-process/watchdog.ts';
import type { InstanceEvents, Launcher, Limits } from './instance.ts';
import { factoryCopies, loadFactory } from './load-module.ts';

/** A signal whose listeners, which are the adapter's code, run contained. */
function containedSignal(signal: AbortSignal, origin: Origin): AbortSignal {
  const inner = new AbortController();
  if (signal.aborted) inner.abort();
  signal.addEventListener('abort', () => contained(origin, () => inner.abort()));
  return inner.signal;
}

/** The same store, with every method run contained. What is no store is left for the supervisor to refuse. */
function containedStore(store: unknown, base: Omit<Origin, 'call'>): unknown {
  const offered = [...methods, 'close'].flatMap((name) => {
    const method = (store as Record<string, unknown> | undefined)?.[name];
    if (typeof method !== 'function') return [];
    async function run(...args: unknown[]): Promise<unknown> {
      const origin = { ...base, call: () => describeCall(name, args) };
      const given = args.map((arg) => (arg instanceof AbortSignal ? containedSignal(arg, origin) : arg));
      const answer: unknown = await contained(origin, async () => (method as Function).apply(store, given));
      // What ends a watch is the adapter's code too.
      return typeof answer === 'function' ? () => contained(origin, answer as () => unknown) : answer;
    }
    return [[name, run] as const];
  });
  return offered.length > 0 ? Object.fromEntries(offered) : store;
}

/** The instances of one adapter that are running in this process. While there are any, a watchdog looks for a loop. */
class OpenInstances {
  readonly all = new Set<InstanceEvents>();
  #unwatch = (): void => {};

  /** Answers the instance's `dispose`. */
  add(events: InstanceEvents, { startupMs, hangMs }: Limits): () => Promise<void> {
    const limitMs = Math.max(startupMs, hangMs);
    if (this.all.size === 0) this.#unwatch = watchEventLoop(limitMs, () => quitIfBlocking(limitMs));
    this.all.add(events);
    return async () => {
      if (this.all.delete(events) && this.all.size === 0) this.#unwatch();
    };
  }
}

const startUp = (): string => 'its start-up';

/** Runs an adapter in this process: a TypeScript or JavaScript module, or the function that one would export. */
export function inProcess(adapter: string | AdapterFactory): Launcher {
  if (typeof adapter === 'string' && !statSync(adapter, { throwIfNoEntry: false })?.isFile()) {
    throw new Error(`there is no file ${adapter}; give --adapter the path of a .ts or .js module`);
  }
  let factory: AdapterFactory | Promise<AdapterFactory> | undefined;
  const open = new OpenInstances();
  let firstStray: string | undefined;

  /** Clients share their module, so a stray error is the concern of all of them, and of all that follow. */
  function malfunction(what: string): void {
    firstStray ??= what;
    for (const events of open.all) events.malfunction(what);
  }

  return (context, events, limits) => {
    const dispose = open.add(events, limits);
    const base = { events: { log: events.log, malfunction } };
    const store = contained({ ...base, call: startUp }, async () => {
      const make = await (factory ??= typeof adapter === 'string' ? loadFactory(adapter) : adapter);
      return containedStore(await make(context), base);
    });
    // After the start, so that the run is made and judged inconclusive like any other.
    if (firstStray) store.then(() => setImmediate(events.malfunction, firstStray!)).catch(() => {});
    return { store, dispose };
  };
}

/** The circumstances in which a module is first loaded for the simulation. `events` gets what it does meanwhile. */
export interface Loading {
  events: InstanceEvents;
  limits: Limits;
  interrupted: AbortSignal;
}

/** The simulated instances of every adapter. The guard is in force while there are any. */
const simulated = new Set<InstanceEvents>();
let unguard = (): void => {};

/** Loads a module for the first time. No instance is supervised yet, so the limits are kept here. */
async function firstLoad(path: string, { events, limits, interrupted }: Loading): ReturnType<typeof factoryCopies> {
  const { startupMs } = limits;
  const loaded = new AbortController();
  const unwatch = watchEventLoop(startupMs, () => quitIfBlocking(startupMs));
  async function giveUp(): Promise<never> {
    await sleep(startupMs, undefined, { signal: AbortSignal.any([loaded.signal, interrupted]) });
    throw new Error(`its module did not load within ${startupMs / 1000} s, which --set startup-ms=N changes`);
  }
  try {
    return await Promise.race([contained({ events, call: startUp }, () => factoryCopies(path)), giveUp()]);
  } finally {
    loaded.abort();
    unwatch();
  }
}

/**
 * Prepares an adapter for virtual time, where each instance has its own copy of the module. The function that it answers
 * takes the source of the instances' `Math.random`.
 */
export async function inSimulation(
  adapter: string | AdapterFactory,
  loading: Loading,
): Promise<(random: () => number) => Launcher> {
  const copy = typeof adapter === 'string' ? await firstLoad(adapter, loading) : async () => adapter;
  const open = new OpenInstances();
  return (random) => (context, events, limits) => {
    const close = open.add(events, limits);
    if (simulated.size === 0) unguard = guardSimulation();
    simulated.add(events);
    const origin = { events, random, call: startUp };
    const store = contained({ ...origin, loading: true }, copy).then((make) =>
      contained(origin, async () => containedStore(await make(context), origin)),
    );
    function dispose(): Promise<void> {
      if (simulated.delete(events) && simulated.size === 0) unguard();
      return close();
    }
    return { store, dispose };
  };
}
