import { describe, expect, test } from 'vitest';
import { makeCasHistory } from '../bench/make-cas-history.mjs';
import { families, familyNamed, makeHistory } from '../bench/make-history.mjs';
import { check } from './check.ts';
import { casRegister } from './linearizability/linearizable.ts';
import { historyOf } from './history/pairing.ts';

// SEED=N tries another.
const seed = Number(process.env.SEED ?? 7);

describe.for([
  ...Object.keys(families).map((name) => [name, familyNamed(name, name === 'many-keys' ? 0.2 : 1)]),
  ['wide-repeated', { ops: 2000, keys: 1, clients: 50, values: 5, crash: 0 }],
  ['wide-crashy', { ops: 2000, keys: 1, clients: 30, values: 10, crash: 0.05 }],
])('%s', ([, family]) => {
  test('passes', async () => {
    expect((await check(historyOf(makeHistory(family, seed)), casRegister)).verdict).toBe('pass');
  });

  test('with a stale read, is explained by that read and the two writes before it', async () => {
    const history = historyOf(makeHistory({ ...family, stale: true }, seed));
    const { violations } = await check(history, casRegister);
    expect(violations).toMatchObject([{ key: 0, anomaly: 'stale-read' }]);
    const [first] = violations[0].operations;
    expect(violations[0].operations).toEqual([first, first + 2, first + 4]);
    const told = history.operations.filter(({ call }) => violations[0].operations.includes(call));
    expect(told.map(({ f }) => f)).toEqual(['write', 'write', 'read']);
  });
});

describe('unique values with deletes, mismatches and bursts of unknown outcomes', () => {
  test.for([undefined, 'stale-read', 'split-brain'])('with the bug %s', async (bug) => {
    const history = historyOf(makeCasHistory({ ops: 30_000, bug }, seed));
    expect(history.operations.filter(({ outcome }) => outcome === 'info').length).toBeGreaterThan(500);
    const { verdict, violations } = await check(history, casRegister);
    expect(verdict).toBe(bug ? 'violation' : 'pass');
    for (const { operations } of violations) expect(operations.length).toBeLessThanOrEqual(10);
  });
});
