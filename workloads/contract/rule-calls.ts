import { createHash } from 'node:crypto';
import type { MetaStore } from '../../adapters/contract.ts';
import { settleMs } from '../../checker/guarantees/contract/rules.ts';
import type { Value } from '../../checker/history/history.ts';
import { won } from '../operations.ts';
import type { WorkloadContext } from '../workload.ts';
import type { Client, Completion } from '../client.ts';

const longestValue = 200;
/** No test writes this many keys, so a longer scan is wrong whatever else it holds. */
const longestScan = 100;
const pauseMs = 5;
const pollMs = 50;

/** Ends an attempt after a call that got no answer, since the state of its keys is then unknown. */
export class Unanswered extends Error {}

/** What is left of the time that a whole run may spend waiting for stale reads to catch up. */
export interface WaitBudget {
  ms: number;
}

/** A value as the history holds it. */
function recorded(value: string | null): Value {
  if (value === null || value.length <= longestValue) return value;
  return { length: value.length, sha256: createHash('sha256').update(value, 'utf16le').digest('hex') };
}

/**
 * The calls of one attempt at a test, on keys of its own. It expects nothing, which is the judge's job, and tracks
 * values only to know a stale answer and ask again. A call whose method the store lacks is left out.
 */
export class RuleCalls {
  readonly #context: WorkloadContext;
  readonly #prefix: string;
  readonly #waitBudget: WaitBudget;
  /** Every value that each key has had, the current one last. */
  readonly #states = new Map<string, (string | null)[]>();

  constructor(context: WorkloadContext, prefix: string, waitBudget: WaitBudget) {
    this.#context = context;
    this.#prefix = prefix;
    this.#waitBudget = waitBudget;
  }

  put(client: Client, name: string, value: string): Promise<void> {
    return this.#change(client, 'put', 'write', name, recorded(value), value, async (store, key) => {
      await store.put(key, value);
      return { type: 'ok' };
    });
  }

  create(client: Client, name: string, value: string): Promise<void> {
    return this.#change(client, 'putIfAbsent', 'create', name, recorded(value), value, async (store, key) =>
      won(await store.putIfAbsent(key, value)),
    );
  }

  cas(client: Client, name: string, expected: string | null, next: string): Promise<void> {
    return this.#change(
      client,
      'tryAcquire',
      'cas',
      name,
      [recorded(expected), recorded(next)],
      next,
      async (store, key) => won(await store.tryAcquire(key, expected, next)),
    );
  }

  delete(client: Client, name: string): Promise<void> {
    return this.#change(client, 'delete', 'delete', name, null, null, async (store, key) => ({
      type: 'ok',
      value: await store.delete(key),
    }));
  }

  /** Reads until the answer is not stale, or the time for waiting is used up. */
  get(client: Client, name: string): Promise<void> {
    return this.#settle(async () => this.#isStale(this.#prefix + name, await this.getOnce(client, name)));
  }

  async getOnce(client: Client, name: string): Promise<string | null> {
    const key = this.#prefix + name;
    let saw: string | null = null;
    await this.#call(client, 'read', key, null, async (store) => {
      saw = await store.get(key);
      return { type: 'ok', value: recorded(saw) };
    });
    return saw;
  }

  async scan(client: Client, name: string): Promise<void> {
    if (!client.store.getWithPrefix) return;
    const prefix = this.#prefix + name;
    await this.#settle(async () => {
      let found = new Map<string, string>();
      await this.#call(client, 'scan', prefix, null, async (store) => {
        found = await store.getWithPrefix(prefix);
        return { type: 'ok', value: [...found].slice(0, longestScan).map(([key, value]) => [key, recorded(value)]) };
      });
      return [...this.#states.keys()].some(
        (key) => key.startsWith(prefix) && this.#isStale(key, found.get(key) ?? null),
      );
    });
  }

  /** Makes the calls at once, and waits for all of them even if one goes unanswered. */
  async race(calls: readonly Promise<void>[]): Promise<void> {
    await Promise.allSettled(calls);
    await Promise.all(calls);
  }

  #isStale(key: string, saw: string | null): boolean {
    const states = this.#states.get(key) ?? [];
    return saw !== states.at(-1) && states.includes(saw);
  }

  async #settle(readIsStale: () => Promise<boolean>): Promise<void> {
    const { clock } = this.#context;
    let asked = clock.now();
    const deadline = asked + settleMs + pollMs;
    while ((await readIsStale()) && asked < deadline && this.#waitBudget.ms > 0) {
      await clock.sleep(pollMs);
      this.#waitBudget.ms -= clock.now() - asked;
      asked = clock.now();
    }
  }

  async #change(
    client: Client,
    method: keyof MetaStore,
    f: string,
    name: string,
    value: Value,
    next: string | null,
    perform: (store: MetaStore, key: string) => Promise<Completion>,
  ): Promise<void> {
    if (!client.store[method]) return;
    const key = this.#prefix + name;
    const { type } = await this.#call(client, f, key, value, (store) => perform(store, key));
    if (type === 'ok') this.#states.set(key, [...(this.#states.get(key) ?? [null]), next]);
  }

  async #call(
    client: Client,
    f: string,
    key: string,
    value: Value,
    perform: (store: MetaStore) => Promise<Completion>,
  ) {
    const completion = await client.call({ f, key, value }, () => perform(client.store as MetaStore));
    await this.#context.clock.sleep(pauseMs);
    if (completion.type === 'info' || (completion.type === 'fail' && completion.error !== 'mismatch')) {
      throw new Unanswered();
    }
    return completion;
  }
}
