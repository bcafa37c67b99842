import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { makeCasHistory } from '../bench/make-cas-history.mjs';
import { families, familyNamed, makeHistory } from '../bench/make-history.mjs';
import { needsShared, shared } from '../testing/needs.ts';
import { check } from './check.ts';
import { judges } from '../runner/catalogue.ts';
import { casRegister } from './linearizability/linearizable.ts';
import { historyOf } from './history/pairing.ts';
import { readHistory } from './history/read.ts';

describe('the public histories', () => {
  beforeEach(needsShared);
  const table = join(shared, 'histories/verdicts.tsv');
  const rows = (existsSync(table) ? readFileSync(table, 'utf8') : '').split('\n').filter(Boolean).slice(1);

  async function judged(folder) {
    const results = [];
    for (const [file, model, initial, verdict, guarantee] of rows.map((row) => row.split('\t'))) {
      if (!file.startsWith(folder)) continue;
      const history = await readHistory(join(shared, 'histories', file));
      const judge = judges.find(({ name }) => name === model);
      const judgement = await check(history, judge, { initial: initial ? JSON.parse(initial) : undefined });
      results.push({ file, verdict, guarantee, judgement });
    }
    return results;
  }

  test('each gets its verdict and its guarantee', async () => {
    const results = await judged('');
    expect(results.length).toBeGreaterThan(250);
    for (const { file, verdict, guarantee, judgement } of results) {
      expect(judgement.verdict, file).toBe(verdict);
      if (guarantee)
        expect(
          judgement.violations.map((violation) => violation.guarantee),
          file,
        ).toContain(guarantee);
    }
  });

  test('nine in ten violating etcd logs are explained with at most ten operations', async () => {
    const violations = (await judged('etcd/')).flatMap(({ judgement }) => judgement.violations);
    const short = violations.filter(
      ({ operations, explanation }) =>
        operations.length <= 10 && !/could not be narrowed|only the last few/.test(explanation),
    );
    expect(short.length / violations.length).toBeGreaterThanOrEqual(0.9);
  });
});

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
