import { check } from '../../checker/check.ts';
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
  const judge = judges.find(({ name }) => name === model);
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
