import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { faults } from '../nemesis/faults.ts';
import { runWorkload } from '../runner/testing/runs.ts';
import { scratch } from '../testing/cli.ts';
import { workloads } from '../runner/catalogue.ts';
import { breaks, summary } from './testing/seeds.ts';

const protocols = workloads.filter(({ actors }) => actors);
const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** The page of bugs gives each one's command and the guarantee that catches it, so the page is what is tested. */
const documented = [
  ...readFileSync(inRepository('docs/bugs.md'), 'utf8').matchAll(
    /`([\w-]+)` +\| `fencepost run --workload (\S+) --bug (\S+) --runs 200`/g,
  ),
].map(([, guarantee, workload, bug]) => ({ workload, bug, guarantee }));

test('the page of bugs lists all twenty', () => {
  const all = protocols.flatMap(({ name, bugs }) => bugs.map((bug) => `${name} ${bug}`));
  expect(documented.map(({ workload, bug }) => `${workload} ${bug}`)).toEqual(all);
  expect(all).toHaveLength(20);
});

test.each(documented)('$workload: $guarantee catches $bug', async ({ guarantee, ...variant }) => {
  expect(await breaks(guarantee, { ...variant, runs: 200 })).toBe(true);
});

describe.each(protocols)('$name', (protocol) => {
  const { name: workload, judge, actors } = protocol;

  test('passes under every fault, and exercises every guarantee', async () => {
    expect(await summary({ workload, runs: 12 })).toEqual({ troubles: [], held: new Set(judge.guarantees) });
  });

  test.each([actors.clients.least, actors.clients.most])(
    'passes with %i clients, and short timers',
    async (clients) => {
      const request = { workload, clients, runs: 2, durationSeconds: 30, settings: { ttl: '2000' } };
      expect((await summary(request)).troubles).toEqual([]);
    },
  );

  test('passes when each fault ends a long calm, and is followed by one', async () => {
    const scenario = join(scratch(), 'calms.yaml');
    const cues = faults.map(({ name }) => ({ fault: name, after: '5ttl', hold: '1.5ttl' }));
    writeFileSync(scenario, JSON.stringify({ workload, faults: cues }));
    expect((await summary({ scenario, runs: 2 })).troubles).toEqual([]);
    expect((await summary({ workload, nemesis: [], runs: 3 })).troubles).toEqual([]);
  });

  test('is inconclusive on a store that never answers', async () => {
    const refuse = () => Promise.reject(new Error('down'));
    const dead = (store) => Object.fromEntries(Object.keys(store).map((method) => [method, refuse]));
    const request = { clients: undefined, nemesis: [], durationSeconds: 30 };
    expect((await runWorkload(protocol, request, dead)).record.verdict).toBe('inconclusive');
  });

  test('has words for each guarantee', () => {
    expect(judge.guarantees.filter((guarantee) => !judge.advice[guarantee]?.promise)).toEqual([]);
  });
});

test('discovery passes from the latest offset, where a forgotten one skips messages', async () => {
  const request = { workload: 'discovery', settings: { selector: 'latest' }, runs: 5 };
  expect((await summary(request)).troubles).toEqual([]);
  expect(await breaks('resumes-from-checkpoint', { ...request, bug: 'forget-offset' })).toBe(true);
});

test('an empty tombstone does harm only on a store that refuses it, and the corrected one does none there', async () => {
  const request = { workload: 'assignment', runs: 5 };
  expect(await breaks('recovers', { ...request, settings: { store: 'refuses-empty' } })).toBe(false);
  expect(await breaks('recovers', { ...request, bug: 'empty-tombstone', settings: { store: 'refuses-empty' } })).toBe(
    true,
  );
});

test('a store that fails over asynchronously is not good enough for a lock', async () => {
  const request = { workload: 'standby-lock', nemesis: ['partition'], settings: { store: 'async-failover' }, runs: 50 };
  expect(await breaks('exclusive-grants', request)).toBe(true);
});

describe("EventMesh's scenarios", () => {
  const folder = inRepository('scenarios/eventmesh');

  test.each(readdirSync(folder))('%s passes under the corrected rules', async (file) => {
    expect((await summary({ scenario: `${folder}/${file}`, runs: 3 })).troubles).toEqual([]);
  });

  test.each([
    ['crash-takeover', 'rising-tokens'],
    ['owner-pause', 'quiet-when-cut-off'],
  ])('%s breaks %s under the published rules', async (name, guarantee) => {
    const request = { scenario: `${folder}/${name}.yaml`, settings: { rules: 'as-published' } };
    expect(await breaks(guarantee, request)).toBe(true);
  });
});
