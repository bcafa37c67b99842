import type { Operation, Value } from '../../../checker/history/history.ts';
import type { DrawnKey } from '../../../checker/guarantees/election/terms/drawing.ts';
import type { Grant } from '../../../checker/guarantees/ownership/grants/grants.ts';
import { equal } from '../../../checker/history/values.ts';
import { count, duration, number, plural } from '../../render/wording.ts';
import type { Axis } from '../timeline/axis.ts';
import type { ShownFault, Figure } from '../content.ts';
import type { Keys } from '../timeline/keys.ts';
import { isRefusal } from '../timeline/refusal.ts';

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

function keysFigure(found: number, total: number, what: string, meaning: string): Figure {
  return {
    figure: number(found),
    label: `${plural(found, 'key')} ${what}`,
    detail: `${meaning}; ${count(total, 'key')} in all`,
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
  return [keysFigure(concurrent.size, busyUntil.size, 'with concurrent calls', 'two calls were open at once')];
}

function ownershipFigures(calls: readonly Operation[], keys: Keys, grants: readonly Grant[]): Figure[] {
  const takeovers = grants.filter((grant, i) => {
    const last = grants[i - 1];
    if (!last || !equal(last.key, grant.key) || last.owner === grant.owner) return false;
    return !last.release || last.release.call > grant.believed.from.position;
  });
  const acquires = calls.filter(({ f }) => f === 'acquire');
  const distinct = (found: readonly { key: Value }[]) => new Set(found.map(({ key }) => keys.numberOf(key))).size;
  const contended = distinct([...acquires.filter(isRefusal), ...takeovers]);
  return [
    keysFigure(contended, distinct(acquires), 'contended', 'an acquire was refused, or took the key over'),
    {
      figure: number(takeovers.length),
      label: plural(takeovers.length, 'takeover'),
      detail: `without a release, among ${count(grants.length, 'grant')}`,
    },
  ];
}

function electionFigures(elections: readonly DrawnKey[]): Figure[] {
  const contended = elections.filter((election) => election.contended);
  const terms = elections.flatMap((election) => election.terms);
  const ended = (ending: string): string => number(terms.filter((term) => term.ending === ending).length);
  return [
    keysFigure(contended.length, elections.length, 'contended', 'a client asked for it while another led'),
    {
      figure: number(terms.length),
      label: plural(terms.length, 'term'),
      detail: `${ended('resigned')}\u00a0resigned, ${ended('lost')}\u00a0lost, ${ended('crashed')}\u00a0crashed`,
    },
  ];
}

function landings(faults: readonly ShownFault[]): Figure {
  if (faults.every(({ landed }) => landed === undefined)) {
    const detail = faults.length > 0 ? 'the history does not say what effect each had' : '';
    return { figure: number(faults.length), label: plural(faults.length, 'fault'), detail };
  }
  const names = faults.filter(({ landed }) => landed).map(({ name }) => name);
  const each = [...new Set(names)].map((name) => `${name} ×${names.filter((other) => other === name).length}`);
  const missed = faults.filter(({ landed }) => landed === false).length;
  return {
    figure: number(names.length),
    label: `${plural(names.length, 'fault')} landed`,
    detail: [...each, ...(missed > 0 ? [`${number(missed)} did not land`] : [])].join(', '),
  };
}

interface FigureSource {
  operations: readonly Operation[];
  /** The operations that went to the store. */
  calls: readonly Operation[];
  axis: Axis;
  keys: Keys;
  faults: readonly ShownFault[];
  /** Only an ownership history has them. */
  grants?: readonly Grant[];
  elections?: readonly DrawnKey[];
}

/** What a verdict rests on. */
export function figuresOf({ operations, calls, axis, keys, faults, grants, elections }: FigureSource): Figure[] {
  const owners = elections ? electionFigures(elections) : grants && ownershipFigures(calls, keys, grants);
  return [work(operations, axis), ...(owners ?? concurrency(calls, keys)), landings(faults)];
}

/** A log of who led when has neither calls nor faults. */
export function figuresOfLog(elections: readonly DrawnKey[], { whole }: Axis): Figure[] {
  const terms = elections.flatMap((election) => election.terms);
  const counted = (n: number, noun: string, detail = ''): Figure => ({
    figure: number(n),
    label: plural(n, noun),
    detail,
  });
  return [
    counted(terms.length, 'term', `in ${duration(whole.to - whole.from)}`),
    counted(elections.length, 'key'),
    counted(new Set(terms.map(({ client }) => client)).size, 'leader'),
  ];
}
