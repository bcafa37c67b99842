import { duration } from '../../history/duration.ts';
import type { Value } from '../../history/history.ts';
import { equal, shown } from '../../history/values.ts';
import { violationText, changeOf, methodOf, named, type ContractCall } from './calls.ts';
import type { KeyState, WrongAnswer } from './changes.ts';
import { settleMs } from './rules.ts';

/** What a read or a scan saw of one key, and the states that the key had had by then. */
export interface Observation {
  call: ContractCall;
  key: string;
  saw: Value;
  states: readonly KeyState[];
}

export const isFresh = ({ saw, states }: Observation): boolean => equal(saw, states.at(-1)!.value);

/** Whether a cache or a lagging replica would explain it. */
export const isStale = (observation: Observation): boolean =>
  !isFresh(observation) && observation.states.some(({ value }) => equal(value, observation.saw));

export function describeStale({ call, key, saw, states }: Observation): WrongAnswer {
  const { value, by } = states.at(-1)!;
  return {
    anomaly: call.f === 'scan' ? 'stale-scan' : 'stale-read',
    ...violationText(
      `${methodOf(call)} found ${named(saw)} in ${shown(key)}, which by then held ${named(value)}`,
      'The change had been acknowledged before the call, yet the answer is from before it, as a cache or a lagging ' +
        'replica gives. Do not decide who owns something by such a read.',
      [states.findLast((state) => equal(state.value, saw))!.by, by, call],
    ),
  };
}

/** For an observation that saw a value which its key never had. */
export function describeForeign(
  { call, key, saw, states }: Observation,
  changes: readonly ContractCall[],
): WrongAnswer {
  const { value, by } = states.at(-1)!;
  const source = changes.findLast((change) => change.call < call.call && equal(changeOf(change).next, saw));
  let [anomaly, explanation] = [
    'mangled-value',
    'Nobody wrote that value. It must come back exactly as it was written.',
  ];
  if (source?.key === key) {
    [anomaly, explanation] = [
      'refused-write-applied',
      'The call that offered that value was refused, yet it took effect.',
    ];
  } else if (saw === '' && value === null) {
    [anomaly, explanation] = ['absent-as-empty', 'An absent key must read as null, not as an empty value.'];
  } else if (source) {
    [anomaly, explanation] = [
      'colliding-keys',
      `That value was written to ${shown(source.key)}: the two keys are stored as one.`,
    ];
  }
  const headline = `${methodOf(call)} found ${named(saw)} in ${shown(key)}, which should hold ${named(value)}`;
  return { anomaly, ...violationText(headline, explanation, [by, source, call]) };
}

/**
 * An absent key is also what a stale cache shows, so a scan that omits a key, or an empty value that reads as absent,
 * has a fault of its own only if the client kept asking for `settleMs` after a read had found the key present.
 */
export function lastingAbsence(
  repeated: readonly Observation[],
  observations: readonly Observation[],
): WrongAnswer | undefined {
  const { call, key, saw, states } = repeated.at(-1)!;
  const { value, by } = states.at(-1)!;
  if (saw !== null || value === null || (call.f === 'read' && value !== '')) return undefined;
  const witness = observations.find(
    (observation) => observation.key === key && observation.call.f === 'read' && observation.saw !== null,
  )?.call;
  const deletedBefore = states.slice(1).some((state) => state.value === null);
  const waited = call.calledAt! - Math.max(witness?.returnedAt ?? NaN, repeated[0].call.calledAt!);
  if (deletedBefore || !(waited >= settleMs * 1e6)) return undefined;

  const [anomaly, headline, advice] =
    call.f === 'scan'
      ? [
          'missing-key',
          `getWithPrefix left out ${shown(key)}`,
          'A scan must find every key, whichever client wrote it.',
        ]
      : ['empty-as-absent', `the empty value of ${shown(key)} reads as absent`, 'An empty value must read as "".'];
  const explanation = `A read had found the key, yet it was still missing ${duration(waited)} later. ${advice}`;
  return { anomaly, ...violationText(headline, explanation, [witness, by, call]) };
}

export function describeStray(scan: ContractCall, key: Value): WrongAnswer {
  const inside = typeof key === 'string' && key.startsWith(scan.key);
  const [anomaly, explanation] = inside
    ? ['unknown-key', 'Nobody wrote that key. A scan must give keys back as they were written, not as they are stored.']
    : ['key-outside-prefix', 'That key does not start with the prefix. A prefix is plain text, not a pattern.'];
  return {
    anomaly,
    ...violationText(`getWithPrefix of ${shown(scan.key)} returned ${shown(key)}`, explanation, [scan]),
  };
}
