import { historyOf } from '../../../history/pairing.ts';

/** An operation on "p0" that is called at `ms` and returns `took` later. */
export function step(ms, owner, f, type = 'ok', { took = 5, key = 'p0', ...fields } = {}) {
  const value = { owner, ...(f === 'acquire' || f === 'heartbeat' ? { ttlMs: 1000 } : {}), ...fields };
  const process = `${owner} ${key} ${ms}`;
  return [
    { time: ms * 1e6, process, type: 'invoke', f, key, value },
    { time: (ms + took) * 1e6, process, type, f, key, value },
  ];
}

export function mark(ms, f, value = {}) {
  return [{ time: ms * 1e6, process: 'nemesis', type: 'info', f, value }];
}

/** Events of equal time stay in the order given. */
export function script(...parts) {
  return historyOf(parts.flat().sort((a, b) => a.time - b.time));
}
