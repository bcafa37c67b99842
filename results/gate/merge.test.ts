import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { judges } from '../../runner/catalogue.ts';
import { scratch } from '../../testing/cli.ts';
import { junitXml } from '../render/junit.ts';
import { jobSummary } from '../render/summary.ts';
import { renderBatch } from '../render/terminal.ts';
import { overviewOfRuns } from '../report/overview.ts';
import { writes } from '../testing/histories.ts';
import { savedRun } from '../testing/saved-runs.ts';
import { decideGate } from './gate.ts';
import { mergeRuns } from './merge.ts';

/** Merges suites, which each have one run that passed. */
async function merged(suites) {
  const root = scratch();
  for (const [at, { run, ...fields }] of suites.entries()) {
    const dir = join(root, String(at));
    const startedAt = new Date(at).toISOString();
    const { record } = savedRun({ startedAt, operations: { ok: 1, fail: 0, info: 0 }, ...run });
    const suite = { format: 2, startedAt, request: '{}', shard: { index: 1, count: 1 }, seed: 1, seedGiven: true };
    const [name] = fields.runs ?? ['run'];
    mkdirSync(join(dir, name), { recursive: true });
    writeFileSync(
      join(dir, 'suite.json'),
      JSON.stringify({ ...suite, runs: [name], unsupported: [], complete: true, ...fields }),
    );
    writeFileSync(join(dir, name, 'run.json'), JSON.stringify(record));
    writeFileSync(
      join(dir, name, 'history.jsonl'),
      writes(1)[0]
        .map((event) => JSON.stringify(event))
        .join('\n'),
    );
  }
  return { ...(await mergeRuns([root], { judges })), dir: root };
}

const given = (seed, ...indexes) => indexes.map((index) => ({ shard: { index, count: 3 }, seed }));
const drawn = (...indexes) =>
  indexes.map((index, at) => ({ shard: { index, count: 3 }, seed: 70_000 + at, seedGiven: false }));
/** Format 1 has the seeds only in the runs. Shard I of three seeds made the I-th. */
const old = (seed, ...indexes) =>
  given(undefined, ...indexes).map(({ shard }) => ({
    shard,
    format: 1,
    runs: [`cas-${shard.index}`],
    run: { seed: seed + shard.index - 1 },
  }));

test.each([
  [[...given(1, 1, 2, 3), ...given(2, 1, 2, 3)], []],
  [given(1, 1, 2, 2, 3), []],
  [drawn(1, 2, 3), []],
  [[...drawn(1), ...given(70_000, 2, 3)], []],
  [given(1, 1, 3), ['shard 2/3']],
  [drawn(1, 3), ['shard 2/3']],
  [[...given(1, 1, 2, 3), ...given(2, 1, 3)], ['shard 2/3 of seed 2']],
  [
    [...given(1, 2), ...given(2, 1, 3)],
    ['shard 1/3 of seed 1', 'shard 2/3 of seed 2', 'shard 3/3 of seed 1'],
  ],
  [[...drawn(1, 2, 3), ...given(2, 1, 3)], ['shard 2/3 of seed 2']],
  [drawn(1, 2, 3, 1, 3), ['shard 2/3 of a suite without --seed']],
  [[...old(1, 1, 2, 3), ...old(2, 1, 3)], ['shard 2/3 of seed 2']],
  [[...old(5000, 1, 2, 3), ...old(6000, 1, 3)], ['shard 2/3 of seed 6000']],
  [[...old(5000, 1), ...old(6000, 2), ...old(7000, 3)], []],
])('only a shard of the same seed completes a suite: %#', async (suites, missing) => {
  const batch = await merged(suites);
  expect(batch.gaps).toEqual(missing.map((shard) => `${shard} is missing`));
  expect(decideGate(batch).verdict).toBe(missing.length > 0 ? 'inconclusive' : 'pass');
});

const watching = { workload: 'watch', guarantees: [{ name: 'ordered-changes', status: 'held' }] };
const unsupported = [{ workload: 'watch', guarantees: ['ordered-changes'] }];

test('two adapters have rows of their own in every output, and "not supported" stays with its adapter', async () => {
  const batch = await merged([
    { request: '{"adapter":"a"}', run: { adapter: 'a.ts' }, unsupported },
    { request: '{"adapter":"b"}', run: { adapter: 'b.ts' } },
    { request: '{}', run: { ...watching, server: 'etcd 3.6' } },
  ]);
  const records = batch.runs.map(({ record }) => record);
  const rowsOf = ({ rows }) => rows.map(({ workload, cells }) => `${workload}: ${cells[0].status}`);
  expect(overviewOfRuns(batch, records).matrices.map(rowsOf)).toEqual([
    ['ownership adapter=a.ts: held', 'ownership adapter=b.ts: held', 'watch adapter=a.ts: unsupported'],
    ['watch: held'],
  ]);
  for (const text of [await renderBatch(batch), await jobSummary(batch)]) {
    expect(text).toMatch(
      /ownership adapter=a.ts.*held.*\n.*ownership adapter=b.ts.*held.*\n.*watch adapter=a.ts.*not supp/,
    );
    expect(text.match(/not supported/g)).toHaveLength(1);
  }
  expect(junitXml(batch.runs)).toMatch(
    /testsuite name="redis.ownership adapter=a.ts[^]*testsuite name="redis.ownership adapter=b.ts/,
  );
});

test('one adapter alone is not named, and two backends on one server are', async () => {
  const run = { adapter: 'a.ts' };
  expect(await renderBatch(await merged([{ run }, { run }]))).not.toContain('a.ts');
  const files = await merged(
    ['one', 'two'].map((backend) => ({ request: JSON.stringify({ backend }), run: { backend } })),
  );
  expect(await renderBatch(files)).toMatch(/backend=one.*\n.*backend=two/);
});

test("another adapter's runs do not meet what a suite required", async () => {
  const required = ['ordered-changes'];
  const batch = await merged([
    { request: '{"adapter":"a"}', run: { adapter: 'a.ts' }, unsupported, required },
    { request: '{"adapter":"b"}', run: { adapter: 'b.ts', ...watching }, required },
  ]);
  expect(batch.gaps).toEqual([`ordered-changes is required, but is not supported in the suite ${batch.dir}/0`]);
});

const asked = { backend: 'redis', settings: { 'ttl-ms': '1000' }, workloads: ['cas 3 s', 'watch 3 s'] };

test.each([
  [{ settings: { 'ttl-ms': '2000' } }, 2, '--set ttl-ms is 2000 there and 1000 here'],
  [
    { backend: 'etcd', settings: {} },
    2,
    'backend is etcd there and redis here, and --set ttl-ms is not given there and 1000 here',
  ],
  [
    { workloads: ['cas 3 s', 'watch 9 s'] },
    2,
    'workloads is "watch 9 s" among others there and "watch 3 s" among others here',
  ],
  [{}, 3, 'the number of shards is 3 there and 2 here'],
])('shards that were asked for differently say how: %j of %i', async (change, count, difference) => {
  const { gaps, dir } = await merged([
    { request: JSON.stringify(asked), shard: { index: 1, count: 2 } },
    { request: JSON.stringify({ ...asked, ...change }), shard: { index: 2, count } },
  ]);
  expect(gaps[0]).toBe(
    `shard 2/2 is missing in the suite ${dir}/0; ${dir}/1 is a shard of another suite, since ${difference}`,
  );
  expect(gaps.join()).not.toContain('{');
});
