import type { Value } from './history.ts';
import { isList, isPair } from './values.ts';

export const elleAdvice = 'for transactions and their isolation levels use Elle, https://github.com/jepsen-io/elle';

export const transactionAdvice: string = `if each transaction only reads and writes, and must happen at one instant, try --model multi-register; ${elleAdvice}`;

/** Whether a value is a list of steps that each start with a name, such as `[["append", 4, 1], ["r", 4, null]]`. */
export function isListOfSteps(value: Value | undefined): value is readonly (readonly [string, ...Value[]])[] {
  return isList(value) && value.length > 0 && value.every((step) => isList(step) && typeof step[0] === 'string');
}

/** Whether a value is a transaction as Jepsen writes it, alone or in a `[key value]` pair. */
export function looksLikeTransaction(value: Value | undefined): boolean {
  const steps = isPair(value) && !isListOfSteps(value) ? value[1] : value;
  return isListOfSteps(steps) && steps.some((step) => step.length === 3);
}
