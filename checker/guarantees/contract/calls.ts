import type { ViolationText } from '../ledger.ts';
import { clientName } from '../../history/client-name.ts';
import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { fieldsOf, isList, isPair, shown } from '../../history/values.ts';

export type ContractCall = Operation & { key: string };

/** Whether the store gave an answer, as opposed to an error. A mismatch is an answer. */
export function answered({ outcome, error }: ContractCall): boolean {
  return outcome === 'ok' || (outcome === 'fail' && error === 'mismatch');
}

export function isRead({ f }: ContractCall): boolean {
  return f === 'read' || f === 'scan';
}

/** What a `cas` or a `create` expects, and what any change leaves. */
export function changeOf({ f, input, line }: ContractCall): { expected: Value; next: Value } {
  if (f !== 'cas') return { expected: null, next: f === 'delete' ? null : input };
  if (!isPair(input)) throw new BadHistory(`a cas takes [expected, next], not ${shown(input)}`, line);
  return { expected: input[0], next: input[1] };
}

export function entriesOf({ output, line }: ContractCall): Map<Value, Value> {
  if (isList(output) && output.every(isPair)) return new Map(output);
  throw new BadHistory(`a scan returns a list of [key, value], not ${shown(output)}`, line);
}

/** A stored value, for a sentence. The history has only the length and the digest of a long one. */
export function named(value: Value): string {
  if (value === null) return 'nothing';
  const { length, sha256 } = fieldsOf(value);
  return typeof sha256 === 'string' ? `${shown(length)} characters (${sha256.slice(0, 8)}…)` : shown(value);
}

export function methodOf({ f }: ContractCall): string {
  return { read: 'get', write: 'put', cas: 'tryAcquire', create: 'putIfAbsent', scan: 'getWithPrefix' }[f] ?? f;
}

function describeCall(call: ContractCall): string {
  const { f, outcome, output } = call;
  const key = shown(call.key);
  if (f === 'read') return `read ${named(output)} from ${key}`;
  if (f === 'scan') return `scanned ${key}, and found ${shown([...entriesOf(call).keys()], 120)}`;
  if (f === 'delete') return `deleted ${key}, and was told that it ${output === true ? 'existed' : 'did not exist'}`;
  const { expected, next } = changeOf(call);
  if (f === 'write') return `wrote ${named(next)} to ${key}`;
  const attempt = f === 'create' ? `create ${key} as` : `change ${key} from ${named(expected)} to`;
  return `asked to ${attempt} ${named(next)}, and ${outcome === 'ok' ? 'succeeded' : 'was refused'}`;
}

export function violationText(
  headline: string,
  explanation: string,
  calls: readonly (ContractCall | undefined)[],
): ViolationText {
  const story = [...new Set(calls)]
    .filter((call) => call !== undefined)
    .sort((a, b) => a.return! - b.return!)
    .map((call) => ({ time: call.returnedAt, who: clientName(call), text: describeCall(call), operation: call.call }));
  return { headline, explanation, story };
}
