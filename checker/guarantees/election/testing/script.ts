// Builds election histories from a few lines. Times are milliseconds; the TTL is 1000 and the recovery time 2000.
import { historyOf } from '../../../history/pairing.ts';

let processes = 0;

function call(f, key, value, from, to = from, type = 'ok', answer = {}) {
  const process = processes++;
  const invoke = { ms: from, process, type: 'invoke', f, key, value };
  return to === Infinity ? [invoke] : [invoke, { ms: to, process, type, f, key, value: { ...value, ...answer } }];
}

/** A campaign that is open from `at` to `until`, and is refused then. */
export function waits(client, at, until = Infinity, { key = 'k', type = 'fail', cancel } = {}) {
  const value = { client, owner: client };
  const cancelled = cancel === undefined ? [] : call('cancel', key, value, cancel);
  return [...call('campaign', key, { ...value, ttlMs: 1000 }, at, until, type), ...cancelled];
}

/** A campaign that wins at `won`. `yes` are the times of its `leads` that answer yes, each of which takes `answerMs`. */
export function term(client, won, details = {}) {
  const { key = 'k', asked = won - 1, yes = [], answerMs = 0, no, threw, acts = [], refused = [], resign } = details;
  const { token, ttlMs, resigned = resign, sent = [] } = details;
  const value = { client, owner: client };
  return [
    call('campaign', key, { ...value, ttlMs: 1000 }, asked, won, 'ok', { token, ttlMs }),
    ...yes.map((at) => call('leads', key, value, at, at + answerMs)),
    ...sent.map((at) => call('sent', key, value, at)),
    ...acts.map((at) => call('act', key, value, at)),
    ...refused.map((at) => call('act', key, value, at, at, 'fail')),
    no === undefined ? [] : call('leads', key, value, no, no, 'fail'),
    threw === undefined
      ? []
      : call('leads', key, value, threw, threw, 'info').map((event) => ({ ...event, error: details.error })),
    resign === undefined ? [] : call('resign', key, value, resign, resigned),
  ].flat();
}

/** `kind` is `sent`, `received` or `printed`. */
export const message = (kind, client, at, { key = 'k', ...fields } = {}) => call(kind, key, { client, ...fields }, at);

/** The first and the last event of an episode, whose victim is c0 unless the plan names another. */
export const episode = (key, from, to, { finished = true, ...plan } = {}) => [
  ...call('episode', key, { purpose: 'try', victim: 'c0', faults: [], variant: '', ...plan }, from),
  ...call('episode-end', key, { finished }, to),
];

export function fault(name, target, from, to, landed = true) {
  const value = { id: processes++, fault: name, description: `${target} met ${name}`, targets: [target], landed };
  const mark = (f, ms) => ({ ms, process: 'nemesis', type: 'info', f, value });
  return [mark('start', from), mark('stop', to)];
}

/** `who` is `{client}`, `{store: true}`, or `{}` for the runner. */
export const stall = (who, from, to) => call('stall', null, { ...who, ms: to - from }, to);

export const endsAt = (ms, value = null) => call('end', null, value, ms);

export const bounds = (value) => call('bounds', null, value, 0);

export const eventsOf = (...parts) =>
  parts
    .flat()
    .toSorted((a, b) => a.ms - b.ms)
    .map(({ ms, ...event }) => ({ time: ms * 1e6, ...event }));

export const script = (...parts) => historyOf(eventsOf(bounds({ recoveryMs: 2000 }), ...parts));
