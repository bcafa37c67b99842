import { describe, expect, test } from 'vitest';
import bank, { makeBankHistory } from '../../../bench/make-bank-history.mjs';
import { check } from '../../check.ts';
import { historyOf } from '../../history/pairing.ts';
import { done, inTurn } from '../../testing/script.ts';
import { linearizable } from '../linearizable.ts';
import { illegal, oneOf } from '../model.ts';
import { guarded } from '../models/own.ts';
import { hasOrder, steps } from '../testing/brute-force.ts';
import { randomHistory } from '../testing/random-history.ts';
import { flawIn } from '../verify.ts';
import { Budget } from './budget.ts';
import { callOrderSearch } from './call-order.ts';
import { GeneralSearch } from './general.ts';
import { MergedSweep } from './merged-sweep.ts';
import { StateComparison } from './states.ts';

// HISTORIES=100000 runs the whole test, and FIRST_SEED=N HISTORIES=1 repeats one history.
const count = Number(process.env.HISTORIES ?? 300);
const firstSeed = Number(process.env.FIRST_SEED ?? 1);

/** Every second process adds twice as much, so operations with one name differ. */
const byProcess = (state, call, end) =>
  steps.counter(state, { ...call, value: call.f === 'add' ? call.value * (1 + (call.process % 2)) : null }, end);

function modelOf(step) {
  const model = {
    initial: null,
    readOnly: ({ f, outcome }) => f === 'read' || outcome === 'fail',
    sawState: ({ error }) => error === 'mismatch',
    step(state, call) {
      const { f, input, output, outcome } = call;
      const invoke = { f, value: input, ...(step === byProcess && { process: call.process }) };
      const next = step(state ?? undefined, invoke, outcome === 'info' ? undefined : { type: outcome, value: output });
      if (next === undefined) return illegal;
      return model.readOnly(call) ? state : next?.anyOf ? oneOf(...next.anyOf) : next;
    },
  };
  return guarded(model, undefined);
}

describe('against brute force', { timeout: 60_000 + 10 * count }, () => {
  test.for([
    ['bank', 15],
    ['counter', 15],
    ['cas-register', 15],
    ['set', 15],
    ['queue', 9],
    ['unordered-queue', 11],
    ['counter by process', 15],
  ])('each search errs only on the side that it may: %s', ([name, longest]) => {
    const [clients, step] = name in steps ? [name, steps[name]] : ['counter', byProcess];
    const model = modelOf(step);
    const counts = { inCallOrder: 0, refuted: 0, missed: 0 };
    for (let seed = firstSeed; seed < firstSeed + count; seed++) {
      const events = randomHistory(clients, seed, longest);
      const [{ operations }, passes, budget] = [historyOf(events), hasOrder(events, step), new Budget()];
      const searchOf = (unknowns) => new GeneralSearch(operations, model, unknowns, new StateComparison(model), budget);

      const quick = callOrderSearch(model)(operations, budget);
      if (quick) counts.inCallOrder++;
      expect(passes || !quick, `seed ${seed}`).toBe(true);

      let ending = searchOf('alike').run(Infinity);
      if (ending === 'gave-up') ending = searchOf('distinct').run(Infinity);
      if (passes) expect(flawIn(ending, operations, model), `seed ${seed}`).toBeUndefined();
      else expect(ending, `seed ${seed}`).toBe('stuck');

      // A search that stops at any point leaves other examples, and so other measures.
      const search = searchOf(step === byProcess && seed % 2 ? 'distinct' : 'alike');
      search.run(seed % 61);
      if (search.unknown.length === 0) continue;
      const refutes = (known) => new MergedSweep(search, 100_000, budget).refutes(known, Infinity) && !search.toldApart;
      // These histories are too short for `withFewerReads` to leave out much.
      const someReads = search.withFewerReads().filter((op) => !search.readOnly[op] || (seed >> op) & 1);
      const refuted = refutes(search.known);
      if (passes) expect(refuted || refutes(someReads), `seed ${seed}`).toBe(false);
      else counts[refuted ? 'refuted' : 'missed']++;
    }
    if (count < 300) return;
    expect(counts.inCallOrder).toBeGreaterThan(count / 20);
    expect(counts.refuted).toBeGreaterThan(counts.missed);
  });
});

describe('a bank with many unknown transfers', { timeout: 60_000 }, () => {
  const eventsOf = (torn) => [...makeBankHistory({ ops: 300, unknown: 22, torn }, 1)];

  test('passes if it is right', async () => {
    expect((await check(historyOf(eventsOf(false)), linearizable(bank))).verdict).toBe('pass');
  });

  test('has the read with the wrong total named', async () => {
    const history = historyOf(eventsOf(true));
    const torn = history.operations.find(({ f, output }) => f === 'read' && output.reduce((a, b) => a + b) !== 500);
    const [{ story }] = (await check(history, linearizable(bank))).violations;
    expect(story.find(({ impossible }) => impossible).operation).toBe(torn.call);
  });
});

test('a model may throw in a state that only a looser search reaches', async () => {
  const adds = Array.from({ length: 14 }, (_, nth) => done(nth + 1, 'add', 2 ** nth, { type: 'info' }));
  const counter = linearizable({
    initial: 0,
    step(sum, { f, input, output }) {
      if (sum >= 2 ** 14) throw new Error('too much');
      return f === 'add' ? sum + input : output === sum ? sum : illegal;
    },
  });
  expect((await check(inTurn(...adds, done(0, 'read', -1)), counter)).verdict).toBe('violation');
});
