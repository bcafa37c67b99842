import { check } from '../../checker/check.ts';
import { election } from '../../checker/guarantees/election/judge.ts';
import { judges } from '../../runner/catalogue.ts';
import { historyOf } from '../../checker/history/pairing.ts';

/** The two events of an operation that runs between two times in milliseconds. `end` overrides fields of the return. */
export const call = (from, to, process, f, key, value, end = {}) => [
  { time: from * 1e6, process, type: 'invoke', f, key, value },
  { time: to * 1e6, process, type: 'ok', f, key, value, ...end },
];

export const fault = (from, to, description, landed = true) => [
  { time: from * 1e6, process: 'nemesis', type: 'info', f: 'start', value: { fault: 'partition', description } },
  { time: to * 1e6, process: 'nemesis', type: 'info', f: 'stop', value: { fault: 'partition', landed } },
];

export const historyFrom = (...pairs) => historyOf(pairs.flat().sort((a, b) => a.time - b.time));

/** A history with its judgement, as `check` hands it to the report. */
export async function checked(history, model = 'cas-register') {
  const judge = [...judges, election].find(({ name }) => name === model);
  return { file: 'history.jsonl', history, judge, judgement: await check(history, judge) };
}

/** Three clients take turns to write to two keys, one write every 10 ms. */
export const writes = (length, valueOf = (n) => n) =>
  Array.from({ length }, (_, n) => call(10 * n, 10 * n + 4, n % 3, 'write', `k${n % 2}`, valueOf(n)));

/** The owner `b` gets a key 1.5 s before the lease of `a` could end, under a partition. */
export const dualOwnership = ([a, b, key, description] = ['a', 'b', 'p0', 'n1 was cut off']) =>
  historyFrom(
    call(0, 5, 0, 'acquire', key, { owner: a, ttlMs: 3000 }),
    fault(100, 4000, description),
    call(1465, 1470, 1, 'acquire', key, { owner: b, ttlMs: 3000 }),
  );

/** A fault of our own runs, with its id and its targets. */
export const faultOn = (id, name, targets, from, to) => {
  const value = { id, fault: name, description: `${name} began on ${targets.join(' and ')}`, targets };
  return [
    { time: from * 1e6, process: 'nemesis', type: 'info', f: 'start', value },
    { time: to * 1e6, process: 'nemesis', type: 'info', f: 'stop', value: { ...value, landed: true, recoveryMs: 500 } },
  ];
};

/** A client that campaigns at `asked`, wins at `won`, says every 100 ms that it leads, and resigns at `until`. */
function term(process, key, asked, won, until) {
  const value = { client: `c${process}`, owner: `o${asked}`, ttlMs: 1000 };
  const checks = Array.from({ length: (until - won) / 100 - 1 }, (_, n) => won + 100 * (n + 1));
  return [
    call(asked, won, process, 'campaign', key, value),
    ...checks.map((at) => call(at, at + 1, process, 'leads', key, value)),
    call(until, until + 5, process, 'resign', key, value),
  ].map(([invoke, end]) => [{ ...invoke, client: value.client }, end]);
}

/** c0 is cut off and leads on beside c1. After c1 has resigned, c2 waits for half a second although nobody leads. */
export const twoLeaders = (key = 'jobs') =>
  historyFrom(
    ...term(0, key, 0, 100, 3100),
    faultOn(1, 'client-cut', ['c0'], 950, 3200),
    faultOn(2, 'partition', ['n1'], 2550, 3550),
    ...term(1, key, 50, 2000, 4000),
    ...term(2, key, 60, 4500, 6000),
  );
