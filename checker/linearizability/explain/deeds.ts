import type { Operation, Value } from '../../history/history.ts';
import type { Access, Register } from '../register/columns.ts';
import { equal } from '../../history/values.ts';
import type { Case } from './explain.ts';

/** An operation that was called before the culprit returned, and what it does to a register. */
export interface Deed extends Access {
  operation: Operation;
  /** Its return, if it is known to have taken effect by the time the culprit returned. Otherwise infinity. */
  ended: number;
}

export const is = (value: Value | undefined, wanted: Value): boolean => value !== undefined && equal(value, wanted);
export const isOther = (value: Value | undefined, than: Value): boolean => value !== undefined && !equal(value, than);

export function deedsBefore({ operations, culprit }: Case, register: Register): Deed[] {
  const deeds: Deed[] = [];
  for (const operation of operations) {
    if (operation.call > culprit.return!) break;
    const access = register.access(operation);
    if (access === undefined || operation === culprit) continue;
    const ended = operation.outcome !== 'info' && operation.return! < culprit.return! ? operation.return! : Infinity;
    const { needs, refuses, writes } = access;
    deeds.push({
      needs,
      refuses,
      writes: needs !== undefined && is(writes, needs) ? undefined : writes,
      operation,
      ended,
    });
  }
  return deeds;
}

export function firstToEnd(deeds: readonly Deed[]): Deed | undefined {
  return deeds.length === 0 ? undefined : deeds.reduce((a, b) => (b.ended < a.ended ? b : a));
}

export function lastToEnd(deeds: readonly Deed[]): Deed | undefined {
  return deeds.length === 0 ? undefined : deeds.reduce((a, b) => (b.ended > a.ended ? b : a));
}
