import type { Operation } from '../../../history/history.ts';
import { Numbering } from '../../../history/values.ts';
import type { Register } from '../../register/columns.ts';
import { answersFrom } from '../culprit.ts';
import { intentOf } from './wording.ts';

/** An operation whose answer probably shows an anomaly of this kind. `Anomalies` has the last word. */
export interface Suspect {
  anomaly: string;
  operation: Operation;
}

/** The operations that found a value which nothing could have written by then. */
export function unsourcedAnswers(operations: readonly Operation[], register: Register): Suspect[] {
  const values = new Numbering();
  const initial = values.of(register.initial);
  // By value, the first call that wrote it or may have, and the first that failed to.
  const [written, failed]: number[][] = [[], []];
  for (const operation of operations) {
    const { needs, writes } = intentOf(register, operation);
    if (writes === undefined || (needs !== undefined && values.of(needs) === values.of(writes))) continue;
    (operation.outcome === 'fail' ? failed : written)[values.of(writes)] ??= operation.call;
  }
  return operations.flatMap((operation) => {
    const needs = operation.outcome === 'ok' ? register.access(operation)?.needs : undefined;
    const value = needs === undefined ? initial : values.of(needs);
    if (value === initial || written[value] < operation.return!) return [];
    if (failed[value] < operation.return!) return { anomaly: 'failed-write-read', operation };
    return { anomaly: written[value] === undefined ? 'unwritten-value' : 'future-read', operation };
  });
}

/** What is known of one value at a point of the history. Positions are -1 until they have happened. */
class ValueLog {
  sources = 0;
  openSources = 0;
  /** The last return of a write of it. */
  lastWritten = -1;
  /** The first return of an operation that found it. */
  firstSeen = Infinity;
  /** The latest call among the writes of it that have returned. */
  latestWrite = -1;
  /** The latest call among the compare-and-sets that have replaced it and returned. */
  latestReplacement = -1;
}

/**
 * The operations whose answers contradict the successful writes alone, in one pass over the history. A read proves
 * nothing here, since it may be stale itself.
 */
export function outdatedAnswers(operations: readonly Operation[], register: Register): Suspect[] {
  const values = new Numbering();
  const logs: ValueLog[] = [];
  const logOf = (value: Operation['input'] | undefined) =>
    value === undefined ? undefined : (logs[values.of(value)] ??= new ValueLog());
  const initial = logOf(register.initial)!;
  initial.sources++;
  const suspects: Suspect[] = [];
  let [latestWrite, openWrites] = [-1, 0];
  /** The value that was last written, when that write returned, and when a write of another value last did. */
  let last = { log: initial, ended: -1, otherEnded: -1 };

  /** Notes the call, and returns what to do at its return. */
  function begin(operation: Operation): (() => void) | undefined {
    const access = register.access(operation);
    if (access === undefined) return undefined;
    const [needs, refuses, target] = [logOf(access.needs), logOf(access.refuses), logOf(access.writes)];
    const writes = target === needs ? undefined : target;
    const before = {
      latestWrite,
      replaced: (needs?.latestReplacement ?? -1) >= 0,
      written: refuses?.latestWrite ?? -1,
    };
    if (writes) {
      writes.sources++;
      writes.openSources++;
      openWrites++;
    }

    function anomaly(): string | undefined {
      if (refuses) {
        const changed = last.log === refuses ? last.otherEnded : last.ended;
        const held = before.written > changed || (changed === -1 && refuses === initial);
        return held && openWrites === refuses.openSources ? 'false-mismatch' : undefined;
      }
      if (!needs) return undefined;
      const once = needs.sources === 1;
      const written = needs.openSources > 0 ? Infinity : needs.lastWritten;
      const rivalled = once || written < Math.min(needs.latestReplacement, operation.call);
      if (writes && needs.latestReplacement >= 0 && rivalled) return 'two-cas-winners';
      const replaced = before.latestWrite > (once ? Math.min(written, needs.firstSeen) : written);
      if (replaced || (once && before.replaced)) return access!.writes === undefined ? 'stale-read' : 'lost-write';
      return undefined;
    }

    return () => {
      const found = anomaly();
      if (found) suspects.push({ anomaly: found, operation });
      if (needs) needs.firstSeen = Math.min(needs.firstSeen, operation.return!);
      if (!writes) return;
      writes.openSources--;
      openWrites--;
      writes.lastWritten = operation.return!;
      writes.latestWrite = Math.max(writes.latestWrite, operation.call);
      latestWrite = Math.max(latestWrite, operation.call);
      if (needs) needs.latestReplacement = Math.max(needs.latestReplacement, operation.call);
      last = { log: writes, ended: operation.return!, otherEnded: last.log === writes ? last.otherEnded : last.ended };
    };
  }

  const open = new Map<Operation, (() => void) | undefined>();
  let called = 0;
  for (const operation of answersFrom(operations, 0)) {
    for (; called < operations.length && operations[called].call < operation.return!; called++) {
      open.set(operations[called], begin(operations[called]));
    }
    open.get(operation)?.();
    open.delete(operation);
  }
  return suspects;
}
