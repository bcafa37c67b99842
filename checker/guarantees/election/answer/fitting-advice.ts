import type { Violation } from '../../../judgement.ts';
import { advice, causes } from '../advice.ts';
import type { Breach } from '../guarantees.ts';
import { messagesIn } from '../terms/messages.ts';
import type { TermOverlap } from '../terms/term-overlaps.ts';
import { type Election, faultsOn, freezeOf, type KeyElection, type Term } from '../terms/terms.ts';
import type { OverlapBound } from './overlap-endings.ts';

type Fitting = Violation['advice'];

/** Whether a leader whose requests are recorded made none in the TTL before a time, although it led throughout. */
function wasSilent({ client, ttl, returnedAt }: Term, time: number, ofKey: KeyElection): boolean {
  const lately = { from: time - 0.9 * ttl, to: time };
  if (!ofKey.messages.has(client) || returnedAt > lately.from || faultsOn(ofKey, client, lately).length > 0)
    return false;
  return !messagesIn(ofKey, client, lately).some(({ kind }) => kind === 'sent');
}

function ofCutOffLeader({ earlier, from }: TermOverlap, { limit, by, wrongFor }: OverlapBound): Fitting {
  if (earlier.lastYes && earlier.lastYes.calledAt < from) return causes.slowYes;
  if (limit !== undefined) return causes.stepsDownLate;
  // A fault that ended sooner than this does not show what the leader would have done.
  return wrongFor >= earlier.lease || by === 'end-of-work' ? causes.neverStepsDown : undefined;
}

function ofTwoLeaders({ earlier, later, from, strayResigners }: TermOverlap, ofKey: KeyElection): Fitting {
  if ([earlier, later].some((term) => (freezeOf(term)?.to ?? Infinity) < from)) return causes.wakesUnaware;
  if (strayResigners.length > 0) return causes.strayRelease;
  const lately = { from: later.returnedAt - 2 * later.lease, to: later.returnedAt };
  const [ofEarlier, ofLater] = [earlier, later].map(({ client }) =>
    faultsOn(ofKey, client, lately).map(({ kind }) => kind),
  );
  if ([...ofEarlier, ...ofLater].includes('clock')) return causes.wallClock;
  if (ofLater.includes('link')) return causes.falseWin;
  if (ofLater.includes('crash')) return causes.sameName;
  return wasSilent(earlier, later.returnedAt, ofKey) ? causes.neverRenews : undefined;
}

/** The store is to blame only if the key passed on too soon, and the lock does not break without a fault as well. */
function ofFailover(overlap: TermOverlap, bound: OverlapBound, all: readonly Breach[], election: Election): Fitting {
  const { earlier, later, fault } = overlap;
  if (later.returnedAt - fault!.from < election.freezes.spareTime(earlier) / 2) return causes.storeLostLock;
  const isCutOffToo = all.some((other) => other.overlap?.anomaly === 'cut-off-leader');
  return isCutOffToo || bound.by === 'under-fault'
    ? (ofCutOffLeader(overlap, bound) ?? causes.neverStepsDown)
    : undefined;
}

function ofOverlap(breach: Breach, bound: OverlapBound, all: readonly Breach[], election: Election): Fitting {
  // What breaks without any fault breaks under each of them too, and for the same reason.
  const faultless = all.find(({ guarantee, ofKey }) => guarantee === election.limit && ofKey.faults.all.length === 0);
  if (faultless) return ofTwoLeaders(faultless.overlap!, faultless.ofKey) ?? usualAdvice(faultless);
  const overlap = breach.overlap!;
  if (overlap.anomaly === 'cut-off-leader') return ofCutOffLeader(overlap, bound);
  if (overlap.anomaly === 'after-failover') return ofFailover(overlap, bound, all, election);
  return overlap.anomaly === 'two-leaders' ? ofTwoLeaders(overlap, breach.ofKey) : undefined;
}

function usualAdvice({ guarantee, anomaly }: Breach): Fitting {
  const { cause, remedy } = { ...advice[guarantee], ...advice[guarantee].anomalies?.[anomaly] };
  return { cause, remedy };
}

/** The likely cause of one violation, given all that the history shows. */
export function fittingAdvice(
  breach: Breach,
  bound: OverlapBound | undefined,
  all: readonly Breach[],
  election: Election,
): Fitting {
  const isOverlap = bound && breach.guarantee === election.limit;
  return (isOverlap ? ofOverlap(breach, bound, all, election) : undefined) ?? usualAdvice(breach);
}
