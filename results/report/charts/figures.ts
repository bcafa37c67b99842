import type { Operation } from '../../../checker/history/history.ts';
import type { Terms } from '../../../checker/terms.ts';
import { count, duration, number, plural } from '../../render/wording.ts';
import type { Axis } from '../timeline/axis.ts';
import type { ShownFault, Figure } from '../content.ts';
import type { Keys } from '../timeline/keys.ts';
import { isRefusal } from '../timeline/refusal.ts';

export const figureOf = ({ count: n, noun, adjective, detail }: Terms['counts'][number]): Figure => ({
  figure: number(n),
  label: [plural(n, noun), adjective].filter(Boolean).join(' '),
  detail,
});

function work(operations: readonly Operation[], { timed, whole }: Axis): Figure {
  const tally = { ok: 0, refused: 0, failed: 0, unknown: 0 };
  for (const operation of operations) {
    if (operation.outcome === 'fail') tally[isRefusal(operation) ? 'refused' : 'failed']++;
    else tally[operation.outcome === 'ok' ? 'ok' : 'unknown']++;
  }
  const occurring = Object.entries(tally).filter(([, times]) => times > 0);
  return {
    figure: number(operations.length),
    label: plural(operations.length, 'operation') + (timed ? ` in ${duration(whole.to - whole.from)}` : ''),
    detail: occurring.map(([outcome, times]) => `${number(times)}\u00a0${outcome}`).join(', '),
  };
}

/** Where the history has no owners, nothing shows what a client wanted, so this counts only calls that overlap. A transaction has no one key. */
function concurrency(calls: readonly Operation[], keys: Keys): Figure[] {
  const busyUntil = new Map<number, number>();
  const concurrent = new Set<number>();
  for (const operation of calls) {
    const key = keys.numberOf(operation.key);
    const until = busyUntil.get(key) ?? -1;
    if (operation.call < until) concurrent.add(key);
    busyUntil.set(key, Math.max(until, operation.return ?? -1));
  }
  if (calls.length > 0 && calls.every(({ f }) => f === 'txn')) return [];
  const detail = `two calls were open at once; ${count(busyUntil.size, 'key')} in all`;
  return [figureOf({ count: concurrent.size, noun: 'key', adjective: 'with concurrent calls', detail })];
}

function landings(faults: readonly ShownFault[]): Figure {
  if (faults.every(({ landed }) => landed === undefined)) {
    const detail = faults.length > 0 ? 'the history does not say what effect each had' : '';
    return figureOf({ count: faults.length, noun: 'fault', detail });
  }
  const names = faults.filter(({ landed }) => landed).map(({ name }) => name);
  const each = [...new Set(names)].map((name) => `${name} ×${names.filter((other) => other === name).length}`);
  const missed = faults.filter(({ landed }) => landed === false).length;
  const detail = [...each, ...(missed > 0 ? [`${number(missed)} did not land`] : [])].join(', ');
  return figureOf({ count: names.length, noun: 'fault', adjective: 'landed', detail });
}

interface FigureSource {
  operations: readonly Operation[];
  /** The operations that went to the store. */
  calls: readonly Operation[];
  axis: Axis;
  keys: Keys;
  faults: readonly ShownFault[];
  terms?: Terms;
}

/** What a verdict rests on. */
export function figuresOf({ operations, calls, axis, keys, faults, terms }: FigureSource): Figure[] {
  return [work(operations, axis), ...(terms?.counts.map(figureOf) ?? concurrency(calls, keys)), landings(faults)];
}
