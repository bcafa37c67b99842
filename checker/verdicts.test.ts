import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { needsShared, shared } from '../testing/needs.ts';
import { check } from './check.ts';
import { judges } from '../runner/catalogue.ts';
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
