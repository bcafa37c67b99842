import { answered, changeOf, entriesOf, isRead, type ContractCall } from './calls.ts';
import { isRace, wrongAnswer, type KeyState, type WrongAnswer } from './changes.ts';
import { describeStray, type Observation } from './observations.ts';

/** An attempt, followed for as long as the state of its keys is known. */
export interface AttemptReplay {
  observations: Observation[];
  changes: ContractCall[];
  /** Whether conditional changes overlapped. */
  raced: boolean;
  /** The wrong answer that ended it. */
  wrong?: { call: ContractCall; answer: WrongAnswer };
  /** The call that ended it with an error, or by overlapping another. */
  unanswered?: ContractCall;
}

/** Splits calls where none is open, so that each group follows the one before it. */
function overlapping(calls: readonly ContractCall[]): ContractCall[][] {
  const groups: ContractCall[][] = [];
  let openUntil = -1;
  for (const call of calls) {
    if (call.call > openUntil) groups.push([]);
    groups.at(-1)!.push(call);
    openUntil = Math.max(openUntil, call.return ?? Infinity);
  }
  return groups;
}

export function replay(calls: readonly ContractCall[]): AttemptReplay {
  const seen: AttemptReplay = { observations: [], changes: [], raced: false };
  const keys = new Map<string, readonly KeyState[]>();
  const statesOf = (key: string) => keys.get(key) ?? [{ value: null }];

  for (const group of overlapping(calls)) {
    const [call] = group;
    const { key } = call;
    if (group.length > 1 && !isRace(group)) return { ...seen, unanswered: call };
    if (!isRead(call)) {
      seen.changes.push(...group);
      seen.raced ||= group.length > 1;
      const states = statesOf(key);
      const answer = wrongAnswer(group, states.at(-1)!);
      if (answer) return { ...seen, wrong: { call, answer } };
      const by = group.find(({ outcome }) => outcome === 'ok');
      keys.set(key, by ? [...states, { value: changeOf(by).next, by }] : states);
    } else if (call.outcome !== 'ok') {
      return { ...seen, unanswered: call };
    } else if (call.f === 'read') {
      seen.observations.push({ call, key, saw: call.output, states: statesOf(key) });
    } else {
      const entries = entriesOf(call);
      const covered = [...keys.keys()].filter((written) => written.startsWith(key));
      const stray = [...entries.keys()].find((found) => !covered.includes(found as string));
      if (stray !== undefined) return { ...seen, wrong: { call, answer: describeStray(call, stray) } };
      for (const key of covered)
        seen.observations.push({ call, key, saw: entries.get(key) ?? null, states: statesOf(key) });
    }
    const unanswered = group.find((other) => !answered(other));
    if (unanswered) return { ...seen, unanswered };
  }
  return seen;
}
