import type { Operation, Value } from '../../../history/history.ts';
import type { RegisterEffect, Register } from '../../register/columns.ts';
import { equal } from '../../../history/values.ts';
import type { Impossibility } from '../explain.ts';

/** An operation that was called before the culprit returned, and what it does to a register. */
export interface RegisterAccess extends RegisterEffect {
  operation: Operation;
  /** Its return, if it is known to have taken effect by the time the culprit returned. Otherwise infinity. */
  ended: number;
}

export const is = (value: Value | undefined, wanted: Value): boolean => value !== undefined && equal(value, wanted);

export function accessesBefore({ operations, culprit }: Impossibility, register: Register): RegisterAccess[] {
  const accesses: RegisterAccess[] = [];
  for (const operation of operations) {
    if (operation.call > culprit.return!) break;
    const access = register.access(operation);
    if (access === undefined || operation === culprit) continue;
    const ended = operation.outcome !== 'info' && operation.return! < culprit.return! ? operation.return! : Infinity;
    const { needs, refuses, writes } = access;
    accesses.push({
      needs,
      refuses,
      writes: needs !== undefined && is(writes, needs) ? undefined : writes,
      operation,
      ended,
    });
  }
  return accesses;
}
