import type { Operation } from '../../checker/history/history.ts';
import type { Grant } from '../../checker/guarantees/ownership/grants.ts';
import { equal } from '../../checker/history/values.ts';
import { count, duration, number } from '../render/wording.ts';
import type { Axis } from './axis.ts';
import type { Fault, Figure } from './content.ts';
import type { Keys } from './keys.ts';
import { isRefusal } from './refusal.ts';

function work(operations: readonly Operation[], { timed, whole }: Axis): Figure {
  const tally = { ok: 0, refused: 0, failed: 0, unknown: 0 };
  for (const operation of operations) {
    if (operation.outcome === 'fail') tally[isRefusal(operation) ? 'refused' : 'failed']++;
    else tally[operation.outcome === 'ok' ? 'ok' : 'unknown']++;
  }
  const occurring = Object.entries(tally).filter(([, times]) => times > 0);
  return {
    figure: number(operations.length),
    label: timed ? `operations in ${duration(whole.to - whole.from)}` : 'operations',
    detail: occurring.map(([outcome, times]) => `${number(times)}\u00a0${outcome}`).join(', '),
  };
}

/** A key is contended if it had two calls open at once, refused an acquire, or was taken over. */
function contention(operations: readonly Operation[], keys: Keys, takeovers: readonly Grant[]): Figure {
  const busyUntil = new Float64Array(keys.names.length).fill(-1);
  const contended = new Set(takeovers.map(({ key }) => keys.numberOf(key)));
  const used = new Set<number>();
  for (const operation of operations) {
    const key = keys.numberOf(operation.key);
    used.add(key);
    if (operation.call < busyUntil[key] || (operation.f === 'acquire' && isRefusal(operation))) contended.add(key);
    busyUntil[key] = Math.max(busyUntil[key], operation.return ?? -1);
  }
  return {
    figure: `${number(contended.size)} of ${number(used.size)}`,
    label: 'keys contended',
    detail: 'wanted by two at once',
  };
}

function landings(faults: readonly Fault[]): Figure {
  if (faults.length > 0 && faults.every(({ landed }) => landed === undefined)) {
    return { figure: number(faults.length), label: 'faults', detail: 'the history does not say whether they landed' };
  }
  const names = faults.filter(({ landed }) => landed).map(({ name }) => name);
  return {
    figure: faults.length > 0 ? `${names.length} of ${faults.length}` : '0',
    label: 'faults landed',
    detail: [...new Set(names)].map((name) => `${name} ×${names.filter((other) => other === name).length}`).join(', '),
  };
}

interface Trial {
  operations: readonly Operation[];
  /** The operations that went to the store. */
  calls: readonly Operation[];
  axis: Axis;
  keys: Keys;
  faults: readonly Fault[];
  /** Only an ownership history has them. */
  grants?: readonly Grant[];
}

/** What a verdict rests on. */
export function figuresOf({ operations, calls, axis, keys, faults, grants }: Trial): Figure[] {
  const takeovers = (grants ?? []).filter((grant, i, all) => {
    const last = all[i - 1];
    if (!last || !equal(last.key, grant.key) || last.owner === grant.owner) return false;
    return !last.release || last.release.call > grant.believed.from.position;
  });
  const detail = `without a release, among ${count(grants?.length ?? 0, 'grant')}`;
  return [
    work(operations, axis),
    contention(calls, keys, takeovers),
    ...(grants ? [{ figure: number(takeovers.length), label: 'takeovers', detail }] : []),
    landings(faults),
  ];
}
