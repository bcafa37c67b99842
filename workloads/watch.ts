import fc from 'fast-check';
import { z } from 'zod';
import { watch as judge } from '../checker/guarantees/watch/judge.ts';
import { write } from './operations.ts';
import type { WorkloadContext, Workload } from './workload.ts';
import type { Client } from './client.ts';

const prefix = 'watched-';
/** Every watcher records every change, so more of them would only multiply the history. */
const mostWatchers = 5;
const retryMs = 100;

/** Changes with no pause between them, which is when a watch reorders or coalesces. */
interface Burst {
  changes: ('put' | 'delete')[];
  pauseMs: number;
}

/** For each client, the bursts that make up the life of one key. */
type WatchPlan = Burst[][];

/** The values on which a watcher may end, for each key: the last acknowledged one, and those that may land later. */
type FinalValues = Map<string, { last?: string | null; unknown: Set<string | null> }>;

class Watcher {
  readonly #client: Client;
  readonly #recoveryMs: number;
  #tries = 0;
  #open?: { name: string; view: Map<string, string | null>; changed: Set<string>; stop: () => void };

  constructor(client: Client, recoveryMs: number) {
    this.#client = client;
    this.#recoveryMs = recoveryMs;
  }

  /** Returns whether it is subscribed. */
  async subscribe(): Promise<boolean> {
    if (this.#open) return true;
    const client = this.#client;
    const name = `watch ${client.id}.${this.#tries++}`;
    const view = new Map<string, string | null>();
    let listening = true;
    let subscribing: Promise<() => void> | undefined;
    const stop = (): void => {
      listening = false;
      // A subscription that timed out may still come about, and must be ended then.
      subscribing?.then((unwatch) => unwatch()).catch(() => {});
    };
    const request = { f: 'watch', key: prefix, value: { watch: name, recoveryMs: this.#recoveryMs } };
    const { type } = await client.call(request, async () => {
      subscribing = client.store.watch!(prefix, (key, value) => {
        if (!listening) return;
        view.set(key, value);
        client.observe({ f: 'notify', key, value: { watch: name, value } });
      });
      await subscribing;
      return { type: 'ok' };
    });
    if (type === 'ok') this.#open = { name, view, changed: new Set(), stop };
    else stop();
    return type === 'ok';
  }

  /** Notes that a change to this key is about to be sent. */
  expect(key: string): void {
    this.#open?.changed.add(key);
  }

  caughtUp(finalValues: FinalValues): boolean {
    return [...(this.#open?.changed ?? [])].every((key) => {
      const { last, unknown } = finalValues.get(key)!;
      const value = this.#open!.view.get(key) ?? null;
      return last === undefined || value === last || unknown.has(value);
    });
  }

  unwatch(): void {
    if (!this.#open) return;
    this.#open.stop();
    this.#client.observe({ f: 'unwatch', key: prefix, value: { watch: this.#open.name } });
  }
}

async function run(plan: WatchPlan, { clients, clock, healed, stopNow, recoveryMs }: WorkloadContext): Promise<void> {
  const watchers = clients.slice(0, mostWatchers).map((client) => new Watcher(client, recoveryMs));
  const finalValues: FinalValues = new Map();
  let written = 0;

  async function change(client: Client, key: string, kind: 'put' | 'delete' = 'put'): Promise<boolean> {
    const value = kind === 'delete' && client.store.delete ? null : `v${written++}`;
    const final = finalValues.get(key) ?? { unknown: new Set() };
    finalValues.set(key, final);
    if (key.startsWith(prefix)) for (const watcher of watchers) watcher.expect(key);
    const { type } = await write(client, key, value);
    if (type === 'ok') final.last = value;
    if (type === 'info') final.unknown.add(value);
    return type === 'ok';
  }

  // Keys retire as the run goes, so that many get their last change during a fault and no later one hides its loss.
  async function keepChanging(client: Client): Promise<void> {
    for (let life = 0; !healed.aborted; life++) {
      for (const { changes, pauseMs } of plan[client.id]) {
        if (healed.aborted) return;
        await watchers.at(client.id)?.subscribe();
        for (const kind of changes) {
          if (!(await change(client, `${prefix}${client.id}-${life}`, kind))) break;
        }
        await clock.sleep(pauseMs, healed);
      }
      await change(client, `unwatched-${client.id}`);
    }
  }

  async function until(deadline: number, done: () => boolean | Promise<boolean>): Promise<void> {
    while (!stopNow.aborted && !(await done()) && clock.now() <= deadline) await clock.sleep(retryMs, stopNow);
  }

  await Promise.all(clients.map(keepChanging));
  const servingBy = clock.now() + recoveryMs;
  await Promise.all(watchers.map((watcher) => until(servingBy, () => watcher.subscribe())));
  await Promise.all(clients.map((client) => until(servingBy, () => change(client, `${prefix}${client.id}-last`))));
  await until(clock.now() + recoveryMs, () => watchers.every((watcher) => watcher.caughtUp(finalValues)));
  for (const watcher of watchers) watcher.unwatch();
}

/**
 * Each client changes keys of its own, one change after another, while up to five of them watch all those keys.
 * It records `write`, `watch`, `notify` and `unwatch`.
 */
export const watch: Workload<object, WatchPlan> = {
  name: 'watch',
  judge,
  options: z.object({}),
  faults: {},
  unsupported: (store) => (store.watch && store.put ? [] : [...judge.guarantees]),
  pace: (_, { clients }) => ({ callsPerSecond: 30 * clients }),
  plan(clients) {
    const burst = fc.record({
      changes: fc.array(fc.constantFrom('put', 'put', 'put', 'put', 'delete'), { minLength: 1, maxLength: 3 }),
      // About 50 changes a second in all, from five clients up.
      pauseMs: fc.integer({ min: 20, max: 60 }).map((ms) => ms * Math.max(clients, mostWatchers)),
    });
    return fc.array(fc.array(burst, { minLength: 5, maxLength: 12 }), { minLength: clients, maxLength: clients });
  },
  run,
};
