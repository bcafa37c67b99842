import { check } from '../../checker/check.ts';
import { historyOf } from '../../checker/history/pairing.ts';

let processes = 0;

/** An operation that is called at `ms`. Its `type`, `error`, `output` and how long it `took` are optional. */
export function call(ms, f, key, value, { type = 'ok', took = 0, error, output = value } = {}) {
  const process = processes++;
  return [
    { time: ms * 1e6, process, type: 'invoke', f, key, value },
    { time: (ms + took) * 1e6, process, type, f, key, value: output, error },
  ];
}

export const event = (ms, node, f, key = null, fields = {}, ending = {}) =>
  call(ms, f, key, { node, ...fields }, ending);

/** Every script has a TTL of one second. */
export const up = (ms, node, fields = {}) => event(ms, node, 'up', null, { ttlMs: 1000, ...fields });

/** Makes the history last until `ms`. */
export const until = (ms) => call(ms, 'scan', '/', null);

/** Faults that overlap need an `id` each. */
export const fault = (from, to, id) => [
  { time: from * 1e6, process: 'nemesis', type: 'info', f: 'start', value: { ...(id && { id }), fault: 'pause' } },
  {
    time: to * 1e6,
    process: 'nemesis',
    type: 'info',
    f: 'stop',
    value: { ...(id && { id }), fault: 'pause', recoveryMs: 3000 },
  },
];

/** Judges the events in the order of their times. `broken` lists each `guarantee/anomaly` once. */
export async function judged(judge, ...parts) {
  const judgement = await check(historyOf(parts.flat(2).sort((a, b) => a.time - b.time)), judge);
  const broken = [...new Set(judgement.violations.map(({ guarantee, anomaly }) => `${guarantee}/${anomaly}`))];
  const status = Object.fromEntries(judgement.guarantees.map(({ name, status }) => [name, status]));
  return { ...judgement, broken, status };
}
