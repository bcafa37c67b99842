import { historyOf } from '../history/pairing.ts';

/** A call and its return, with nothing between them. */
export function done(process, f, value, { type = 'ok', output = value, ...rest } = {}) {
  const { error, ...both } = rest;
  return [
    { process, type: 'invoke', f, value: f === 'read' || f === 'get' ? null : value, ...both },
    { process, type, f, value: output, ...both, ...(error && { error }) },
  ];
}

export const inTurn = (...operations) => historyOf(operations.flat());

export const jsonl = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** Appends that all overlap, then a get that none of their orders explains: more orders than a plain search can try. */
export function tangle(key, width = 24) {
  const appends = Array.from({ length: width }, (_, process) => done(process, 'append', 'a', { key }));
  return [
    ...appends.map(([call]) => call),
    ...appends.map(([, end]) => end),
    ...done(0, 'get', 'a'.repeat(width + 1), { key }),
  ];
}
