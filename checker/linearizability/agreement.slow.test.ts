import { describe, expect, test } from 'vitest';
import { check } from '../check.ts';
import { linearizable, modelJudges as judges } from './linearizable.ts';
import { illegal } from './model.ts';
import { access, casRegister } from './models/cas-register.ts';
import { historyOf } from '../history/pairing.ts';
import { RegisterColumns } from './register/columns.ts';
import { GreedySearch } from './register/greedy-search.ts';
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
const count = Number(process.env.HISTORIES ?? 2400);
const firstSeed = Number(process.env.FIRST_SEED ?? 1);

function* cases(model, share = 1, longest = { kv: 11, 'multi-register': 11, 'cas-register': 18 }[model] ?? 15) {
  for (let seed = firstSeed; seed < firstSeed + count * (process.env.HISTORIES ? 1 : share); seed++) {
    const events = randomHistory(model, seed, longest);
    yield { seed: `seed ${seed}`, events, history: historyOf(events), passes: hasOrder(events, steps[model]) };
  }
}

function testsSomething(operations) {
  const isBlind = ({ f, input, output }) =>
    ['write', 'put', 'append', 'enqueue', 'push'].includes(f) ||
    (['add', 'remove'].includes(f) && typeof output !== 'boolean') ||
    (f === 'txn' && input.every(([part]) => part === 'write'));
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

  test.for(['queue', 'unordered-queue', 'stack', 'set', 'counter', 'semaphore', 'reentrant-mutex', 'fenced-mutex'])(
    '%s gives the same verdict, and explains each violation by a few operations',
    async (model) => {
      const judge = judges.find(({ name }) => name === model);
      let violating = 0;
      for (const { seed, history, passes } of cases(model, 0.2)) {
        const { verdict, violations } = await check(history, judge, { initial: model === 'semaphore' ? 2 : undefined });
        expect(verdict, seed).toBe(
          !passes ? 'violation' : testsSomething(history.operations) ? 'pass' : 'inconclusive',
        );
        if (!passes) violating++;
        for (const { anomaly, operations, headline, explanation, story } of violations) {
          expect(operations.length, seed).toBeLessThanOrEqual(10);
          expect(headline + explanation, seed).not.toMatch(/undefined|NaN|could not be narrowed/);
          expect(
            story.filter(({ impossible }) => impossible),
            seed,
          ).toHaveLength(1);
          expect(['no-order', ...Object.keys(judge.advice.linearizable.anomalies)], seed).toContain(anomaly);
        }
      }
      if (count > 1000) expect(violating / count).toBeGreaterThan(0.004);
    },
  );

  test.for(['queue', 'stack', 'set', 'counter'])("so does a user's own model of a %s", async (model) => {
    const judge = linearizable({
      initial: null,
      step: (state, { f, input, output, outcome }) =>
        steps[model](state ?? undefined, { f, value: input }, outcome === 'ok' ? { value: output } : undefined) ??
        illegal,
    });
    // To refute a queue or a stack, the general search must try every order of its unknown additions.
    for (const { seed, history, passes } of cases(model, 0.1, ['queue', 'stack'].includes(model) ? 10 : 15)) {
      const { verdict, reasons } = await check(history, judge);
      expect(verdict === 'violation', seed).toBe(!passes);
      if (verdict === 'inconclusive') expect(reasons[0], seed).toMatch(/no operation|is empty/);
    }
  });

  test('every path of the register search, and the general one, errs only on the side that it may', () => {
    const [register, model] = [{ initial: null, access }, casRegister.model()];
    const inexact = { drop: 0, merge: 0 };
    const greedy = { found: 0, missed: 0 };
    for (const { seed, history, passes } of cases('cas-register')) {
      const { operations } = history;
      const budget = new Budget();
      const columns = RegisterColumns.of(operations, register);
      const found = new GreedySearch(columns).run(budget);
      const order = found && Array.from(found, (op) => columns.source[op]);
      if (order) expect(flawIn(order, operations, model), seed).toBeUndefined();
      if (passes) greedy[order ? 'found' : 'missed']++;
      for (const [overflow, variants, width] of [
        ['drop', Infinity, Infinity],
        ['drop', 1, 2],
        ['merge', 1, Infinity],
      ]) {
        const sweep = new Sweep(columns, { overflow, variants, width }, budget);
        const ending = sweep.run();
        if (sweep.exact) expect(ending !== 'stuck', seed).toBe(passes);
        else inexact[overflow]++;
        if (overflow === 'merge' && passes) expect(ending, seed).not.toBe('stuck');
        if (overflow === 'drop' && ending !== 'stuck') {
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
    if (count > 1000) expect(greedy.found).toBeGreaterThan(5 * greedy.missed);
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
