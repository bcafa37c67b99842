// These lists are exact. A further workload or fault could turn a gate red that names neither.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../testing/cli.ts';
import { project } from './project.ts';

const storeFaults = ['partition', 'pause', 'kill', 'client-pause', 'client-cut', 'lost-reply'];

const suiteUnder = (faults) => [
  'contract none',
  ...['none', ...faults].flatMap((fault) => ['cas', 'ownership', 'watch'].map((workload) => `${workload} ${fault}`)),
];

async function runsOf(flags, files) {
  const { stdout, stderr } = await fencepost(['run', ...flags.split(' '), '--seed', '1', '--json'], {
    cwd: project(files),
  });
  expect(stdout, stderr).not.toBe('');
  return jsonLines(stdout);
}

const namesOf = (runs) => runs.map(({ workload, nemesis }) => `${workload} ${nemesis.join() || 'none'}`);

test('the suite runs on memory, with each workload under each fault of a store, and passes', async () => {
  const runs = await runsOf('--clients 3 --duration 2 --set think=100');
  expect(namesOf(runs).sort()).toEqual(suiteUnder(storeFaults).sort());
  for (const run of runs) expect(run).toMatchObject({ backend: 'memory', host: 'simulation', gate: 'pass' });
});

test('a shard makes every n-th run of the suite', async () => {
  const runs = await runsOf('--shard 2/2 --nemesis partition --clients 3 --duration 2');
  expect(namesOf(runs)).toEqual(['cas none', 'watch none', 'ownership partition']);
});

test('one workload gets all those faults in one run, and a protocol also those of its processes', async () => {
  const [cas, protocol] = await Promise.all([
    runsOf('--workload cas --clients 3 --set think=100'),
    runsOf('--workload standby-lock'),
  ]);
  expect(cas).toMatchObject([{ nemesis: storeFaults, gate: 'pass' }]);
  const nemesis = [...storeFaults, 'client-crash', 'client-shutdown', 'clock-drift'];
  expect(protocol).toMatchObject([{ nemesis, gate: 'pass' }]);
});

test('a run has nine clients and lasts 15 s', async () => {
  const [{ dir }] = await runsOf(`--workload cas --nemesis none --set think=500 --out ${scratch()}`);
  const events = jsonLines(readFileSync(join(dir, 'history.jsonl'), 'utf8'));
  expect(new Set(events.map(({ process }) => process)).size).toBe(9);
  expect(Math.floor(events.at(-1).time / 1e9)).toBe(15);
});

const mapAdapter = `
  import type { AdapterFactory } from 'fencepost';
  const values = new Map<string, string>();
  const listeners = new Set<(key: string, value: string | null) => void>();
  function change(key: string, value: string | null): boolean {
    if (value === null) values.delete(key);
    else values.set(key, value);
    for (const listener of listeners) listener(key, value);
    return true;
  }
  const adapter: AdapterFactory = () => ({
    get: async (key) => values.get(key) ?? null,
    put: async (key, value) => void change(key, value),
    delete: async (key) => values.has(key) && change(key, null),
    tryAcquire: async (key, expected, next) => (values.get(key) ?? null) === expected && change(key, next),
    async watch(prefix, listener) {
      const filtered: typeof listener = (key, value) => void (key.startsWith(prefix) && listener(key, value));
      listeners.add(filtered);
      return () => void listeners.delete(filtered);
    },
  });
  export default adapter;`;

test('an adapter alone gets the suite with client-pause as its only fault', async () => {
  const runs = await runsOf('--adapter ./map.ts --clients 2 --duration 0.5 --set ttl-ms=100', { 'map.ts': mapAdapter });
  expect(namesOf(runs).sort()).toEqual(suiteUnder(['client-pause']).sort());
  const contract = runs.find(({ workload }) => workload === 'contract');
  expect(contract).toMatchObject({ backend: 'adapter', host: 'external', gate: 'pass' });
  expect(contract.guarantees).toContainEqual(expect.objectContaining({ name: 'prefix-scans', status: 'unsupported' }));
});
