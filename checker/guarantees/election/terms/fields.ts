// The fields of an election's events, which checker/guarantees/README.md lists.
import { BadHistory, type Operation, type Value } from '../../../history/history.ts';
import { fieldsOf, shown } from '../../../history/values.ts';

export const bad = ({ f, line }: Operation, problem: string): BadHistory =>
  new BadHistory(`this ${f} ${problem}`, line);

/** A field of the return's value, or else of the call's. */
export const fieldOf = ({ input, output }: Operation, field: string): Value =>
  fieldsOf(output)[field] ?? fieldsOf(input)[field] ?? null;

/** A field in milliseconds, as nanoseconds. */
export function lengthIn(operation: Operation, field: string): number | undefined {
  const ms = fieldOf(operation, field);
  if (ms === null) return undefined;
  if (typeof ms === 'number' && ms >= 0) return ms * 1e6;
  throw bad(operation, `has the ${field} ${shown(ms)}, which is no number of milliseconds`);
}

export function textIn(operation: Operation, field: string): string | undefined {
  const text = fieldOf(operation, field);
  return typeof text === 'string' || typeof text === 'number' ? String(text) : undefined;
}

export function numberIn(operation: Operation, field: string): number | undefined {
  const number = fieldOf(operation, field);
  return typeof number === 'number' ? number : undefined;
}

export function clientOf(operation: Operation): string {
  const client = textIn(operation, 'client') ?? textIn(operation, 'owner');
  if (client) return client;
  throw bad(operation, 'names no client; its value must be like {"client": "c0", "owner": "a"}');
}
