import type { Value } from '../../history/history.ts';
import { equal, shown } from '../../history/values.ts';
import { violationText, answered, changeOf, methodOf, named, type ContractCall } from './calls.ts';
import type { ViolationText } from '../ledger.ts';

/** One of the values that a key has had, and the call that left it. The first is the key's absence. */
export interface KeyState {
  value: Value;
  by?: ContractCall;
}

export interface WrongAnswer extends ViolationText {
  anomaly: string;
}

/** Whether calls that overlap are a race with one possible winner: conditional, on one key, from one value. */
export function isRace(calls: readonly ContractCall[]): boolean {
  const conditional = ({ f, key }: ContractCall) => (f === 'cas' || f === 'create') && key === calls[0].key;
  if (!calls.every(conditional)) return false;
  const changes = calls.map(changeOf);
  const { expected } = changes[0];
  return changes.every((change) => equal(change.expected, expected) && !equal(change.next, expected));
}

/** What is wrong, if anything, with the answers to one change, or to a race, on a key whose state is known. */
export function wrongAnswer(calls: readonly ContractCall[], { value, by }: KeyState): WrongAnswer | undefined {
  const [first] = calls;
  const [key, method] = [shown(first.key), methodOf(first)];
  const held = `${key} held ${named(value)}`;
  const wrong = (anomaly: string, headline: string, explanation: string, involved: readonly ContractCall[]) => ({
    anomaly,
    ...violationText(headline, explanation, [by, ...involved]),
  });

  if (first.f === 'write') return undefined;
  if (first.f === 'delete') {
    if (first.outcome !== 'ok' || first.output === (value !== null)) return undefined;
    const headline = `delete answered ${shown(first.output)} when ${held}`;
    return wrong('wrong-delete-result', headline, 'A delete must answer whether the key existed.', calls);
  }

  const { expected } = changeOf(first);
  const winners = calls.filter(({ outcome }) => outcome === 'ok');
  if (winners.length > 0 && !equal(expected, value)) {
    return wrong(
      value === null ? 'cas-on-absent-key' : 'false-success',
      `${method} succeeded although ${held}`,
      `It expected ${named(expected)}, so it had to be refused. A client with an outdated view can overwrite a newer one.`,
      [winners[0]],
    );
  }
  if (winners.length > 1) {
    return wrong(
      'two-winners',
      `${winners.length} clients won one ${method} of ${key}`,
      `Each expected ${named(expected)}, and after the first the key held something else. ` +
        'The comparison and the write must be one atomic step in the store, not a read and then a write.',
      winners.slice(0, 3),
    );
  }
  if (winners.length === 0 && equal(expected, value) && calls.every(answered)) {
    return wrong(
      'false-refusal',
      `${method} was refused although ${held}`,
      'That is what it expected, and no other change succeeded. An error must be thrown, not answered as false.',
      calls.slice(0, 3),
    );
  }
  return undefined;
}
