import type { Operation, Value } from '../../../checker/history/history.ts';
import { fieldsOf } from '../../../checker/history/values.ts';
import { duration } from '../../render/wording.ts';
import { bare, spell } from '../../../checker/history/spelling.ts';
import { isRefusal } from './refusal.ts';

const isRecord = (value: Value): value is Record<string, Value> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Whether a call's value names its owner or its own client, as in Fencepost's workloads, and so is no user's data. */
const hasArguments = ({ input, client }: Operation): boolean =>
  isRecord(input) && ('owner' in input || (client !== undefined && input.client === client));

/** The fields of an object, but for those that `known` already has. */
function fieldsText(record: Value, known: Value): string {
  const fields = fieldsOf(record);
  const parts = [];
  for (const name in fields) {
    const [value, before] = [fields[name]!, fieldsOf(known)[name]];
    // The lane names the client.
    if (name === 'client' || before === value || (before !== undefined && spell(before) === spell(value))) continue;
    if (name === 'owner') parts.push(`by ${bare(value)}`);
    else if (name === 'ttlMs' && typeof value === 'number') parts.push(`for ${duration(value * 1e6)}`);
    else parts.push(`${name} ${spell(value)}`);
  }
  return parts.join(', ');
}

function asked(operation: Operation): string {
  const { f, input } = operation;
  if (f === 'cas' && Array.isArray(input) && input.length === 2)
    return ` from ${spell(input[0])} to ${spell(input[1])}`;
  if (hasArguments(operation)) return ` ${fieldsText(input, null)}`.trimEnd();
  return input === null && f !== 'write' ? '' : ` ${spell(input)}`;
}

function answered(operation: Operation): string {
  const { f, input, output, outcome, error, return: end } = operation;
  const failure = outcome === 'info' ? 'unknown' : isRefusal(operation) ? 'refused' : 'failed';
  if (end === undefined) return 'no answer';
  if (outcome !== 'ok') return failure + (error ? `: ${bare(error)}` : '');
  if (f === 'read' || f === 'get') return spell(output);
  if (hasArguments(operation) && isRecord(output)) return fieldsText(output, input);
  return output === null || output === input || spell(output) === spell(input) ? '' : spell(output);
}

/** An operation in a line, such as `read → 3` or `cas from 1 to 2 → refused: mismatch`. */
export function operationText(operation: Operation): string {
  const answer = answered(operation);
  return operation.f + asked(operation) + (answer && ` → ${answer}`);
}
