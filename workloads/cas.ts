// Clients read, write, compare-and-set and delete a few hot keys. Every value is written once, so that a read names the
// write that it saw. One more key is deleted at even ticks of the clock, and at odd ones all clients race to create it.
// Another changes only by compare-and-set: on the hot keys, a write or a delete of unknown outcome can hide lost data.
import fc from 'fast-check';
import { z } from 'zod';
import type { Store } from '../adapters/contract.ts';
import { casRegister } from '../checker/linearizability/linearizable.ts';
import { cas as compareAndSet, create, read, write } from './operations.ts';
import type { WorkloadContext, Workload } from './workload.ts';
import type { Client, Completion } from './client.ts';

const options = z.object({
  keys: z.coerce.number().int().min(1).max(1000).default(3).describe('how many keys the clients contend for'),
  think: z.coerce.number().min(0).max(10_000).default(15).describe("a client's mean rest between steps, in ms"),
});

/** Each kind of step, with how often it comes and the method that it needs. */
const kinds = {
  read: { weight: 4, method: 'get' },
  /** Reads, and swaps what it read for a new value. */
  update: { weight: 3, method: 'tryAcquire' },
  /** Swaps what the client last knew, which is often stale, for a new value. */
  swap: { weight: 2, method: 'tryAcquire' },
  write: { weight: 2, method: 'put' },
  create: { weight: 1, method: 'putIfAbsent' },
  delete: { weight: 1, method: 'delete' },
} as const satisfies Record<string, { weight: number; method: keyof Store }>;

interface CasStep {
  kind: keyof typeof kinds;
  key: string;
  restMs: number;
}

/** A client that reaches the end of its steps starts over. */
const stepsPerClient = 300;
const raceKey = 'race';
const casOnlyKey = 'cas-only';
const tickMs = 125;
const backOffMs = 100;

class CasClient {
  readonly #client: Client;
  readonly #context: WorkloadContext;
  readonly #known = new Map<string, string | null>();
  #written = 0;

  constructor(client: Client, context: WorkloadContext) {
    this.#client = client;
    this.#context = context;
  }

  async work(steps: readonly CasStep[]): Promise<void> {
    const { clock, healed, clients } = this.#context;
    let tick = 1;
    for (let at = 0; !healed.aborted; at = (at + 1) % steps.length) {
      const { kind, key, restMs } = steps[at];
      if (clock.now() + restMs >= tick * tickMs) {
        await clock.sleep(tick * tickMs - clock.now(), healed);
        if (tick % 2 === 1) {
          await this.#take('create', raceKey);
        } else if ((tick / 2) % clients.length === this.#client.id) {
          await this.#take('delete', raceKey);
          await this.#take('update', casOnlyKey);
        }
        tick = Math.max(tick, Math.floor(clock.now() / tickMs)) + 1;
      } else {
        await clock.sleep(restMs, healed);
      }
      await this.#take(kind, key);
    }
  }

  /** Reads every key once more, so that a write which a fault lost cannot go unseen. */
  async readAll(keys: Iterable<string>): Promise<void> {
    const { clock, recoveryMs, stopNow } = this.#context;
    const deadline = clock.now() + recoveryMs;
    for (const key of keys) {
      while (!stopNow.aborted && clock.now() < deadline && !(await this.#take('read', key)));
    }
  }

  /** Returns whether the step succeeded. One that the store has no method for is a read instead. */
  async #take(kind: CasStep['kind'], key: string): Promise<boolean> {
    const { type, error } = await this.#perform(this.#client.store[kinds[kind].method] ? kind : 'read', key);
    if (type !== 'ok' && error !== 'mismatch') await this.#context.clock.sleep(backOffMs);
    return type === 'ok';
  }

  async #perform(kind: CasStep['kind'], key: string): Promise<Completion> {
    const client = this.#client;
    if (kind === 'read' || kind === 'update') {
      const seen = await read(client, key);
      if (seen.type === 'ok') this.#known.set(key, seen.value as string | null);
      if (kind === 'read' || seen.type !== 'ok') return seen;
    }
    const value = `c${client.id}-${++this.#written}`;
    const completion = await {
      update: () => compareAndSet(client, key, this.#known.get(key) ?? null, value),
      swap: () => compareAndSet(client, key, this.#known.get(key) ?? null, value),
      write: () => write(client, key, value),
      create: () => create(client, key, value),
      delete: () => write(client, key, null),
    }[kind]();
    // A deleted value stays known, so that a later swap tries to bring the key back with it.
    if (completion.type === 'ok' && kind !== 'delete') this.#known.set(key, value);
    return completion;
  }
}

export const cas: Workload<z.infer<typeof options>, CasStep[][]> = {
  name: 'cas',
  judge: casRegister,
  options,
  faults: {},
  unsupported: (store) => (store.get && store.tryAcquire ? [] : [...casRegister.guarantees]),
  pace: ({ think }, { clients }) => ({ callsPerSecond: (1300 * clients) / (think + 5) }),
  plan(clients, { keys, think }) {
    const weighted = Object.entries(kinds).map(([kind, { weight }]) => ({
      weight,
      arbitrary: fc.constant(kind as CasStep['kind']),
    }));
    const step = fc.record({
      kind: fc.oneof(...weighted),
      key: fc.nat(keys - 1).map((number) => `k${number}`),
      restMs: fc.nat(Math.round(2 * think)),
    });
    const steps = fc.array(step, { minLength: stepsPerClient, maxLength: stepsPerClient });
    return fc.array(steps, { minLength: clients, maxLength: clients });
  },
  simpler: (plan) => fc.tuple(...plan.map((steps) => fc.subarray(steps, { minLength: 1 }))),
  async run(plan, context) {
    const workers = context.clients.map((client) => new CasClient(client, context));
    await Promise.all(workers.map((worker, id) => worker.work(plan[id])));
    const keys = new Set([...plan.flat().map(({ key }) => key), raceKey, casOnlyKey]);
    await Promise.all(workers.map((worker) => worker.readAll(keys)));
  },
};
