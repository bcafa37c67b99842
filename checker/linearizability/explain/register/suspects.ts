import * as layout from '../../register/columns.ts';
import type { RegisterEffects } from '../../register/effects.ts';

// V8 compiles a module's own constants into the code, but loads an import at every use.
const { never, none } = layout;

/** An operation whose answer probably shows an anomaly of this kind. `Anomalies` has the last word. */
export interface Suspect {
  anomaly: string;
  op: number;
}

/** The operations that found a value which nothing could have written by then. */
export function unsourcedAnswers(effects: RegisterEffects): Suspect[] {
  const { size, call, ret, expected, intended } = effects;
  // By value, the first call that wrote it or may have, and the first that failed to.
  const [written, failed] = [effects.byValue(never), effects.byValue(never)];
  for (let op = size - 1; op >= 0; op--) {
    if (intended[op] === none || intended[op] === expected[op]) continue;
    (effects.failed(op) ? failed : written)[intended[op]] = call[op];
  }
  const suspects: Suspect[] = [];
  for (let op = 0; op < size; op++) {
    const value = effects.needs(op);
    if (value === none || value === effects.initial || ret[op] === never || written[value] < ret[op]) continue;
    const unwritten = written[value] === never ? 'unwritten-value' : 'future-read';
    suspects.push({ anomaly: failed[value] < ret[op] ? 'failed-write-read' : unwritten, op });
  }
  return suspects;
}

/**
 * The operations whose answers contradict the successful writes alone, in one pass over the history. A read proves
 * nothing here, since it may be stale itself.
 */
export function outdatedAnswers(effects: RegisterEffects): Suspect[] {
  const { size, call, ret, initial } = effects;
  // What is known of each value so far. Positions are -1 until they have happened.
  const [sources, openSources] = [effects.byValue(0), effects.byValue(0)];
  /** The last return of a write of it. */
  const lastWritten = effects.byValue(-1);
  /** The first return of an operation that found it. */
  const firstSeen = effects.byValue(never);
  /** The latest call among the writes of it that have returned. */
  const latestWriteOf = effects.byValue(-1);
  /** The latest call among the compare-and-sets that have replaced it and returned. */
  const latestReplacement = effects.byValue(-1);
  sources[initial] = 1;
  let [latestWrite, openWrites] = [-1, 0];
  /** The value that was last written, when that write returned, and when a write of another value last did. */
  const last = { value: initial, ended: -1, otherEnded: -1 };
  /** By operation, at its call: the latest write (for a mismatch, of its value), and whether its value was replaced. */
  const [writeBefore, replacedBefore] = [new Int32Array(size), new Uint8Array(size)];
  const suspects: Suspect[] = [];

  function begin(op: number): void {
    const [needs, refuses, writes] = [effects.needs(op), effects.refuses(op), effects.writes(op)];
    writeBefore[op] = refuses === none ? latestWrite : latestWriteOf[refuses];
    if (needs !== none && latestReplacement[needs] >= 0) replacedBefore[op] = 1;
    if (writes === none) return;
    sources[writes]++;
    openSources[writes]++;
    openWrites++;
  }

  function anomalyOf(op: number, needs: number, refuses: number, writes: number): string | undefined {
    if (refuses !== none) {
      const changed = last.value === refuses ? last.otherEnded : last.ended;
      const held = writeBefore[op] > changed || (changed === -1 && refuses === initial);
      return held && openWrites === openSources[refuses] ? 'false-mismatch' : undefined;
    }
    if (needs === none) return undefined;
    const once = sources[needs] === 1;
    const written = openSources[needs] > 0 ? never : lastWritten[needs];
    const rivalled = once || written < Math.min(latestReplacement[needs], call[op]);
    if (writes !== none && latestReplacement[needs] >= 0 && rivalled) return 'two-cas-winners';
    const replaced = writeBefore[op] > (once ? Math.min(written, firstSeen[needs]) : written);
    if (!replaced && !(once && replacedBefore[op] === 1)) return undefined;
    return effects.intended[op] === none ? 'stale-read' : 'lost-write';
  }

  function end(op: number): void {
    const [needs, writes] = [effects.needs(op), effects.writes(op)];
    const anomaly = anomalyOf(op, needs, effects.refuses(op), writes);
    if (anomaly) suspects.push({ anomaly, op });
    if (needs !== none) firstSeen[needs] = Math.min(firstSeen[needs], ret[op]);
    if (writes === none) return;
    openSources[writes]--;
    openWrites--;
    lastWritten[writes] = ret[op];
    latestWriteOf[writes] = Math.max(latestWriteOf[writes], call[op]);
    latestWrite = Math.max(latestWrite, call[op]);
    if (needs !== none) latestReplacement[needs] = Math.max(latestReplacement[needs], call[op]);
    if (last.value !== writes) last.otherEnded = last.ended;
    last.value = writes;
    last.ended = ret[op];
  }

  /** The calls that will return, the next to do so last. */
  const open: number[] = [];
  for (let op = 0; op < size; op++) {
    if (!effects.matters(op)) continue;
    while (open.length > 0 && ret[open[open.length - 1]] < call[op]) end(open.pop()!);
    begin(op);
    if (ret[op] === never) continue;
    let at = open.push(op) - 1;
    for (; at > 0 && ret[open[at - 1]] < ret[op]; at--) open[at] = open[at - 1];
    open[at] = op;
  }
  for (const op of open.reverse()) end(op);
  return suspects;
}
