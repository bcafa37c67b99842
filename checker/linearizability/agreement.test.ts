import { describe, expect, test } from 'vitest';
import { check } from '../check.ts';
import { judges } from '../../runner/catalogue.ts';
import { casRegister } from './models/cas-register.ts';
import { historyOf } from '../history/pairing.ts';
import { Columns } from './register/columns.ts';
import { dive } from './register/dive.ts';
import { orderOf } from './register/order.ts';
import { refuted } from './register/search.ts';
import { Sweep } from './register/sweep.ts';
import { decide } from './search/attempt.ts';
import { Budget } from './search/budget.ts';
import { generalSearch } from './search/general.ts';
import { firstImpossible, hasOrder, steps } from './testing/brute-force.ts';
import { randomHistory } from './testing/random-history.ts';
import { flawIn } from './verify.ts';

// HISTORIES=100000 runs the whole test, and FIRST_SEED=N HISTORIES=1 repeats one history.
const count = Number(process.env.HISTORIES ?? 4000);
const firstSeed = Number(process.env.FIRST_SEED ?? 1);

function* cases(model, share = 1) {
  for (let seed = firstSeed; seed < firstSeed + count * share; seed++) {
    const events = randomHistory(model, seed, model === 'cas-register' ? 18 : 11);
    yield { seed: `seed ${seed}`, events, history: historyOf(events), passes: hasOrder(events, steps[model]) };
  }
}

function testsSomething(operations) {
  const isBlind = ({ f, input }) =>
    ['write', 'put', 'append'].includes(f) || (f === 'txn' && input.every(([part]) => part === 'write'));
  const succeeded = operations.filter(({ outcome }) => outcome === 'ok');
  return succeeded.length > 0 && (!succeeded.every(isBlind) || operations.some(({ error }) => error === 'mismatch'));
}

describe('against brute force', { timeout: 120_000 + 20 * count }, () => {
  test.for([
    ['cas-register', 1],
    ['mutex', 0.25],
    ['kv', 0.25],
    ['multi-register', 0.25],
  ])('%s gives the same verdict, and names the operation that first makes it impossible', async ([model, share]) => {
    const judge = judges.find(({ name }) => name === model);
    let violating = 0;
    for (const { seed, events, history, passes } of cases(model, share)) {
      const { verdict, violations } = await check(history, judge);
      const proves = testsSomething(history.operations);
      expect(verdict, seed).toBe(!passes ? 'violation' : proves ? 'pass' : 'inconclusive');
      if (passes) continue;
      violating++;
      expect(violations[0].operations, seed).toContain(firstImpossible(events, steps[model]));
      expect(violations[0].operations.length, seed).toBeLessThanOrEqual(10);
      expect(violations[0].explanation, seed).not.toMatch(/undefined|NaN|could not be narrowed/);
    }
    if (count > 1000) expect(violating / (count * share)).toBeGreaterThan(0.05);
  });

  test('every path of the register search, and the general one, errs only on the side that it may', () => {
    const [register, model] = [casRegister.register(), casRegister.model()];
    const inexact = { drop: 0, merge: 0 };
    const dives = { found: 0, missed: 0 };
    for (const { seed, history, passes } of cases('cas-register')) {
      const { operations } = history;
      const budget = new Budget();
      const columns = new Columns(operations, register);
      const order = dive(columns, budget);
      if (order) expect(flawIn(order, operations, model), seed).toBeUndefined();
      if (passes) dives[order ? 'found' : 'missed']++;
      for (const [crowding, twins, width] of [
        ['drop', Infinity, Infinity],
        ['drop', 1, 2],
        ['merge', 1, Infinity],
      ]) {
        const sweep = new Sweep(columns, { crowding, twins, width }, budget);
        const ending = sweep.run();
        if (sweep.exact) expect(ending !== 'stuck', seed).toBe(passes);
        else inexact[crowding]++;
        if (crowding === 'merge' && passes) expect(ending, seed).not.toBe('stuck');
        if (crowding === 'drop' && ending !== 'stuck') {
          expect(flawIn(orderOf(columns, ending.trail), operations, model), seed).toBeUndefined();
        }
      }
      if (passes) {
        expect(
          operations.filter(({ call }) => refuted(operations, register, call, 0, budget) === true),
          seed,
        ).toEqual([]);
      }
      for (const variant of [model, { ...model, readOnly: undefined }]) {
        const attempt = decide(generalSearch(variant), operations, budget);
        expect(attempt.verdict, seed).toBe(passes ? 'pass' : 'violation');
        if (passes) expect(flawIn(attempt.order(), operations, model), seed).toBeUndefined();
      }
    }
    if (count > 1000) expect(Math.min(inexact.drop, inexact.merge)).toBeGreaterThan(count / 100);
    if (count > 1000) expect(dives.found).toBeGreaterThan(5 * dives.missed);
  });

  test('an explanation needs no read but those that it shows, and its alternatives are right', async () => {
    const step = steps['cas-register'];
    for (const { seed, events, history, passes } of cases('cas-register')) {
      if (passes) continue;
      const [{ operations, story, explanation }] = (await check(history, judges[0])).violations;
      const hidden = history.operations.filter(
        ({ call, f, outcome }) => !operations.includes(call) && (f === 'read' || outcome === 'fail'),
      );
      const without = (dropped) => (_, at) => !dropped.some((other) => other.call === at || other.return === at);
      if (!explanation.includes('only the last few are shown')) {
        expect(hasOrder(events.filter(without(hidden)), step), seed).toBe(false);
      }

      const [, only, listed] = /The read could (only )?have returned (.*?)\.( |$)/.exec(explanation) ?? [];
      if (listed === undefined) continue;
      const marked = story.find(({ text }) => text.endsWith('impossible')).operation;
      const read = history.operations.find(({ call }) => call === marked);
      const failing = history.operations.filter((other) => other.outcome === 'fail' && other.return > read.return);
      const fits = (value) =>
        hasOrder([...events.slice(0, read.return).filter(without(failing)), { ...events[read.return], value }], step);
      const claimed = listed.split(' or ').map((text) => (text === '(absent)' ? null : Number(text)));
      const possible = [...new Set([null, ...events.flatMap(({ value }) => value)])].filter(fits);
      expect(possible, seed).toEqual(expect.arrayContaining(claimed));
      if (only) expect(possible, seed).toHaveLength(claimed.length);
    }
  });
});
