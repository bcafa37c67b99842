import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { allFaults } from '../../nemesis/faults.ts';
import { runWorkload } from '../../runner/testing/runs.ts';
import { scratch } from '../../testing/cli.ts';
import { breaks, summary } from './seeds.ts';

/** Declares the tests that every protocol must pass in the simulation. `caughtBy` has the guarantee that each bug breaks. */
export function testProtocol(protocol, caughtBy) {
  const { name: workload, judge, clients, bugs } = protocol;

  test.each(Object.keys(bugs))('the bug %s is caught', async (bug) => {
    expect(judge.guarantees).toContain(caughtBy[bug]);
    expect(await breaks(caughtBy[bug], { workload, bug, runs: 200 })).toBe(true);
  });

  test('passes under every fault, and exercises every guarantee', async () => {
    expect(await summary({ workload, runs: 6 })).toEqual({ troubles: [], held: new Set(judge.guarantees) });
  });

  const { least, most } = clients.count;
  test.each([least, most])('passes with %i clients, and short timers', async (clients) => {
    const request = { workload, clients, durationSeconds: 30, settings: { ttl: '2000' } };
    expect((await summary(request)).troubles).toEqual([]);
  });

  test('passes with a long stable period before and after each fault', async () => {
    const scenario = join(scratch(), 'scenario.yaml');
    const faults = allFaults
      .filter(({ nodes, onRequest }) => nodes?.claim !== 'explicit' && !onRequest)
      .map(({ name }) => ({ fault: name, after: '5ttl', hold: '1.5ttl' }));
    writeFileSync(scenario, JSON.stringify({ workload, faults }));
    expect((await summary({ scenario })).troubles).toEqual([]);
  });

  test('passes without faults', async () => {
    expect((await summary({ workload, nemesis: [] })).troubles).toEqual([]);
  });

  test('is inconclusive on a store that never answers', async () => {
    const refuse = () => Promise.reject(new Error('down'));
    const dead = (store) => Object.fromEntries(Object.keys(store).map((method) => [method, refuse]));
    const { record } = await runWorkload(protocol, { nemesis: [], durationSeconds: 30 }, dead);
    expect(record.verdict).toBe('inconclusive');
  });
}
