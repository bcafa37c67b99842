import { statSync } from 'node:fs';
import type { AdapterFactory } from '../contract.ts';
import { methods } from './answers.ts';
import { contained, quitIfBlocking } from './containment.ts';
import type { Launcher, Overseer } from './instance.ts';
import { loadModule } from './load-module.ts';
import { watchEventLoop } from './watchdog.ts';
import { spell, spellCall } from './wording.ts';

async function load(path: string): Promise<AdapterFactory> {
  const exported = await loadModule(path);
  const factory = exported.default ?? exported;
  if (typeof factory === 'function') return factory as AdapterFactory;
  throw new Error(`${path} exports ${spell(factory)}; expected export default async ({ endpoints, options }) => store`);
}

/** The same store, with every method run under `overseer`. What is no store is left for the supervisor to refuse. */
function containedStore(store: unknown, overseer: Overseer): unknown {
  const offered = [...methods, 'close'].flatMap((name) => {
    const method = (store as Record<string, unknown> | undefined)?.[name];
    if (typeof method !== 'function') return [];
    async function run(...args: unknown[]): Promise<unknown> {
      const origin = { overseer, call: () => spellCall(name, args) };
      const answer: unknown = await contained(origin, async () => (method as Function).apply(store, args));
      // What ends a watch is the adapter's code too.
      return typeof answer === 'function' ? () => contained(origin, answer as () => unknown) : answer;
    }
    return [[name, run] as const];
  });
  return offered.length > 0 ? Object.fromEntries(offered) : store;
}

/** Runs an adapter in this process: a TypeScript or JavaScript module, or the function that one would export. */
export function inProcess(adapter: string | AdapterFactory): Launcher {
  if (typeof adapter === 'string' && !statSync(adapter, { throwIfNoEntry: false })?.isFile()) {
    throw new Error(`there is no file ${adapter}; give --adapter the path of a .ts or .js module`);
  }
  let factory: AdapterFactory | Promise<AdapterFactory> | undefined;
  const open = new Set<Overseer>();
  let unwatch = (): void => {};
  let firstStray: string | undefined;

  /** Clients share their module, so a stray error is the concern of all of them, and of all that follow. */
  function malfunction(what: string): void {
    firstStray ??= what;
    for (const overseer of open) overseer.malfunction(what);
  }

  return (context, overseer, { startupMs, hangMs }) => {
    const limitMs = Math.max(startupMs, hangMs);
    if (open.size === 0) unwatch = watchEventLoop(limitMs, () => quitIfBlocking(limitMs));
    open.add(overseer);
    const shared = { log: overseer.log, malfunction };
    const store = contained({ overseer: shared, call: () => 'its start-up' }, async () => {
      const make = await (factory ??= typeof adapter === 'string' ? load(adapter) : adapter);
      return containedStore(await make(context), shared);
    });
    // After the start, so that the run is made and judged inconclusive like any other.
    if (firstStray) store.then(() => setImmediate(overseer.malfunction, firstStray!)).catch(() => {});
    async function dispose(): Promise<void> {
      open.delete(overseer);
      if (open.size === 0) unwatch();
    }
    return { store, dispose };
  };
}
