import { BadHistory, type Operation } from '../../history/history.ts';
import { equal, isPair, shown } from '../../history/values.ts';
import type { BuiltIn } from './built-in.ts';

/** Whether a history without keys holds Jepsen's `[key value]` pairs. A register may hold lists of two as well. */
export function pairingOf(operations: readonly Operation[], builtIn: BuiltIn): 'keyed' | 'plain' | 'either' {
  if (operations.length === 0) return 'plain';
  let plain: Operation | undefined;
  let keyed: Operation | undefined;
  let likely = false;
  for (const operation of operations) {
    const pairing = builtIn.pairing(operation);
    if (pairing === 'plain') plain ??= operation;
    else if (pairing === 'keyed') keyed ??= operation;
    else if (pairing === 'keyed-if-all-are') likely = true;
  }
  if (plain && keyed) {
    const shape = plain.f === 'cas' ? ', and write a cas as [key [old new]]' : '';
    throw new BadHistory(
      `this operation lacks a [key value] pair, although line ${keyed.line} has one; use them throughout${shape}`,
      plain.line,
    );
  }
  return plain ? 'plain' : keyed || likely ? 'keyed' : 'either';
}

/** The operation with the key of its pair in `key`. A return that carries an error in place of a pair keeps it. */
export function unpaired(operation: Operation): Operation {
  const { input, output, outcome, line } = operation;
  const key = isPair(input) ? input[0] : isPair(output) ? output[0] : null;
  if (outcome === 'ok' && isPair(output) && !equal(output[0], key)) {
    throw new BadHistory(`this call has the key ${shown(key)}, but its return has ${shown(output[0])}`, line);
  }
  return { ...operation, key, input: isPair(input) ? input[1] : null, output: isPair(output) ? output[1] : output };
}
