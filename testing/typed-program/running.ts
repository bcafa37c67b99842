// A user's program that tests an adapter and runs workloads.
import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { NotApplied, run } from 'fencepost';
import type {
  AdapterContext,
  AdapterFactory,
  Leases,
  MetaStore,
  RunOptions,
  RunResult,
  RunResults,
  Store,
  Token,
  Verdict,
} from 'fencepost';
import type { testGuarantees } from 'fencepost/vitest';

const values = new Map<string, string>();

class MapStore implements MetaStore {
  async get(key: string): Promise<string | null> {
    return values.get(key) ?? null;
  }
  async put(key: string, value: string): Promise<void> {
    values.set(key, value);
  }
  putIfAbsent(key: string, value: string): Promise<boolean> {
    return this.tryAcquire(key, null, value);
  }
  async tryAcquire(key: string, expected: string | null, next: string): Promise<boolean> {
    if ((values.get(key) ?? null) !== expected) return false;
    values.set(key, next);
    return true;
  }
  async delete(key: string): Promise<boolean> {
    return values.delete(key);
  }
  async getWithPrefix(prefix: string): Promise<Map<string, string>> {
    return new Map([...values].filter(([key]) => key.startsWith(prefix)));
  }
}

const tokens: Token[] = [1, 2n ** 60n, '3:7'];
const leases: Leases = {
  acquire: async (key: string, owner: string, ttlMs: number) =>
    ttlMs < 1 ? null : key === owner ? {} : { token: tokens[0] },
  heartbeat: async (_key: string, _owner: string, ttlMs: number) => ttlMs > 0,
  release: () => Promise.reject(new NotApplied('not connected', { cause: 'a test' })),
};

const told: AdapterContext[] = [];
const adapter: AdapterFactory = (context) => {
  told.push(context);
  return new MapStore();
};
const asynchronous: AdapterFactory = async ({ endpoints, routes, options }) => ({
  ...leases,
  async watch(prefix: string, listener: (key: string, value: string | null) => void) {
    listener(prefix + options.name, routes[endpoints[0]]);
    return () => listener(prefix, null);
  },
  async close() {},
});
export const partial: Store[] = [{}, leases, { close() {} }];

// The adapter's own unit test makes a context by hand, and calls each method with the documented arguments.
const context: AdapterContext = { endpoints: ['n1:1'], routes: { 'n1:1': '127.0.0.1:2' }, options: { name: 'k' } };
const store: Store = await adapter(context);
await store.put?.('k', 'a');
const replies: [string | null, boolean, boolean, Map<string, string>, boolean] = [
  await store.get!('k'),
  await store.putIfAbsent!('k', 'b'),
  await store.tryAcquire!('k', 'a', 'c'),
  await store.getWithPrefix!('k'),
  await store.delete!('k'),
];
assert.deepEqual(replies, ['a', false, true, new Map([['k', 'c']]), true]);

const other: Store = await asynchronous(context);
const seen: (string | null)[] = [];
const unwatch: () => void = await other.watch!('p/', (key, value) => void seen.push(key, value));
unwatch();
assert.deepEqual(seen, ['p/k', '127.0.0.1:2', 'p/', null]);
const grant: { token?: Token } | null = await other.acquire!('k', 'a', 1000);
assert.equal(grant?.token satisfies number | bigint | string | undefined, 1);
assert.equal((await other.heartbeat!('k', 'a', 1000)) satisfies boolean, true);
await assert.rejects(other.release!('k', 'a'), { name: 'NotApplied', message: 'not connected' });
await other.close?.();

// run(), with every option.
writeFileSync(
  'known.yaml',
  'accept: [{ workload: cas, fault: partition, guarantee: linearizable, anomaly: stale-read, reason: Known. }]',
);
const options: RunOptions = {
  backend: 'memory',
  workload: 'cas',
  nemesis: ['partition'] as const,
  set: { reads: 'serializable', think: 100 } as const,
  host: 'auto',
  nodes: 3,
  clients: 3,
  duration: 3,
  seed: 1,
  runs: 2,
  expect: 'known.yaml',
  out: 'results',
  signal: new AbortController().signal,
};
const { gate, runs, dir }: RunResults = await run(options);
assert.equal(gate satisfies Verdict, 'pass');
assert.deepEqual(
  runs.map(({ seed }) => seed),
  [1, 2],
);
assert.ok(resolve(dir).startsWith(resolve('results')));
for (const file of ['report.html', 'junit.xml']) assert.ok(existsSync(join(dir, file)), file);

const first: RunResult = runs[0];
const { backend, host, workload, verdict, nemesis, faults, violations } = first;
assert.deepEqual(
  [backend, host, workload, verdict, first.gate, nemesis, faults, violations[0].anomaly, violations[0].accepted],
  ['memory', 'simulation', 'cas', 'violation', 'pass', ['partition'], 1, 'stale-read', 'Known.'],
);
assert.ok(existsSync(join(first.dir, 'history.jsonl')));

const buggy = await run({ workload: 'deploy-failover', bug: 'redeploy-throws', set: { tasks: 4 }, seed: 1 });
assert.equal(buggy.gate, 'violation');
assert.ok(resolve(buggy.dir).startsWith(resolve('fencepost-runs')));

writeFileSync('quiet.yaml', 'workload: cas\nduration: 1s\nfaults: []\n');
assert.equal((await run({ scenario: 'quiet.yaml', seed: 1 })).runs[0].workload, 'cas');

const alone = await run({
  adapter,
  workload: 'cas',
  nemesis: [],
  duration: 1,
  seed: 1,
  clients: 2,
  set: { tls: false, db: 2 },
});
assert.deepEqual([alone.gate, alone.runs[0].nemesis], ['pass', []]);
const { endpoints, routes, options: pairs } = told[told.length - 1];
assert.deepEqual([endpoints, routes, pairs], [[], {}, { tls: 'false', db: '2' }]);

// Each of these is refused before anything is dialled. An option that was ignored would give a run on `memory`.
const refused: RunOptions[] = [
  { backend: 'no-such-backend' },
  { adapter: './no-such-module.js' },
  { adapterCommand: 'exit 1' },
  { nodes: 2 },
  { clients: 0 },
  { endpoint: ['127.0.0.1:1'] as const },
  { user: 'me' },
  { passwordFile: 'password' },
  { cacert: 'ca.pem' },
  { cert: 'client.pem' },
  { key: 'client.key' },
];
for (const wrong of refused) {
  await assert.rejects(run({ workload: 'cas', duration: 1, ...wrong }), Error, JSON.stringify(wrong));
}

const stopped = await run({ duration: 1, seed: 1, signal: AbortSignal.abort() });
assert.equal(stopped.gate, 'inconclusive');

// Both functions may be called with no options, and with the same ones.
export const suite: () => Promise<RunResults> = run;
export function register(helper: typeof testGuarantees): void {
  helper();
  helper(options);
}
