// The likely cause of a violation. One flaw shows as several anomalies, so each is read in the light of the others.
import type { Violation } from '../../../judgement.ts';
import { advice, causes } from '../advice.ts';
import type { Breach } from '../guarantees.ts';
import { isFollowed, messagesIn } from '../terms/messages.ts';
import type { TermOverlap } from '../terms/term-overlaps.ts';
import { type Election, faultsOn, freezeOf, type KeyElection, type Term } from '../terms/terms.ts';
import { longestOf } from '../terms/time-spans.ts';
import type { OverlapBound } from './overlap-endings.ts';

type Fitting = Violation['advice'];

/** Whether a leader whose requests are recorded made none in a whole TTL of its term. */
function wasSilent({ client, ttl, returnedAt, endedAt }: Term, until: number, ofKey: KeyElection): boolean {
  const span = { from: until - 0.9 * ttl, to: until };
  if (!isFollowed(ofKey, client) || span.from < returnedAt || until > endedAt) return false;
  return !messagesIn(ofKey, client, span).some(({ kind }) => kind === 'sent');
}

/** A campaign that met a fault and won, after which its client did not even try to renew. */
function isFalseWin(term: Term, ofKey: KeyElection): boolean {
  const { client, calledAt, returnedAt, ttl } = term;
  const faults = faultsOn(ofKey, client, { from: calledAt, to: returnedAt });
  return faults.some(({ kind }) => kind === 'link' || kind === 'servers') && wasSilent(term, returnedAt + ttl, ofKey);
}

function ofTwoLeaders({ earlier, later, from, strayResigners }: TermOverlap, ofKey: KeyElection): Fitting {
  if ([earlier, later].some((term) => (freezeOf(term)?.to ?? Infinity) < from)) return causes.wakesUnaware;
  if (strayResigners.length > 0) return causes.strayRelease;
  const lately = { from: later.returnedAt - 2 * later.lease, to: later.returnedAt };
  const kindsOn = ({ client }: Term) => faultsOn(ofKey, client, lately).map(({ kind }) => kind);
  if ([earlier, later].flatMap(kindsOn).includes('clock')) return causes.wallClock;
  if (kindsOn(later).includes('link')) return causes.falseWin;
  if (kindsOn(later).includes('crash')) return causes.sameName;
  if (!wasSilent(earlier, later.returnedAt, ofKey)) return undefined;
  const faults = faultsOn(ofKey, earlier.client, { from: -Infinity, to: from });
  return faults.length > 0 ? causes.stopsRenewing : causes.neverRenews;
}

function ofOtherGuarantee(
  { guarantee, anomaly, ofKey, clients, from, time, excess }: Breach,
  { lease }: Election,
): Fitting {
  const faults = ofKey.faults.touching({ from: -Infinity, to: time });
  const ofServers = faults.some(({ kind }) => kind === 'servers');
  if (anomaly === 'lost-lead') return ofKey.episode && faults.length > 0 ? causes.lockTaken : undefined;
  if (anomaly === 'no-leader') {
    const last = ofKey.terms.findLast(({ returnedAt }) => returnedAt <= from);
    return last?.ending === 'crashed' ? causes.outlivesOwner : undefined;
  }
  if (guarantee !== 'rising-tokens') return undefined;
  const wasHeldUp = faultsOn(ofKey, clients[0], { from: time - lease, to: time }).some(({ kind }) => kind === 'link');
  if (excess < Infinity && wasHeldUp) return causes.lateGrant;
  return ofServers ? causes.storeLostCounter : undefined;
}

function usualAdvice({ guarantee, anomaly }: Breach): Fitting {
  const { cause, remedy } = { ...advice[guarantee], ...advice[guarantee].anomalies?.[anomaly] };
  return { cause, remedy };
}

export class Adviser {
  /** The violations that are overlaps of terms. */
  readonly #overlaps: Breach[];

  constructor(
    private readonly bounds: ReadonlyMap<Breach, OverlapBound>,
    private readonly election: Election,
  ) {
    this.#overlaps = [...bounds.keys()].filter(({ guarantee }) => guarantee === election.limit);
  }

  adviceFor(breach: Breach): Fitting {
    return this.#fitting(breach) ?? usualAdvice(breach);
  }

  #fitting(breach: Breach): Fitting {
    const { ofKey, guarantee, anomaly } = breach;
    if (guarantee === this.election.limit && breach.overlap) return this.#ofOverlap(breach, breach.overlap);
    if (anomaly !== 'unnoticed-loss') return ofOtherGuarantee(breach, this.election);
    const ofOverlaps = this.#overlaps.filter((one) => one.ofKey === ofKey).map((one) => this.#fitting(one));
    return [causes.falseWin, causes.stopsRenewing].find((cause) => ofOverlaps.includes(cause));
  }

  #ofOverlap(breach: Breach, overlap: TermOverlap): Fitting {
    // What breaks without any fault breaks under each of them too, and for the same reason.
    const faultless = this.#overlaps.find(({ ofKey }) => ofKey.faults.all.length === 0);
    const mixesVersions = ({ clients }: Breach) => new Set(clients.map((one) => this.election.names.get(one))).size > 1;
    if (faultless && this.#overlaps.filter(({ ofKey }) => ofKey.faults.all.length === 0).every(mixesVersions))
      return causes.versionsDiffer;
    if (faultless) return ofTwoLeaders(faultless.overlap!, faultless.ofKey) ?? usualAdvice(faultless);
    if (this.#wasFalseWin(breach)) return causes.falseWin;
    if (overlap.anomaly === 'cut-off-leader') return this.#ofCutOffLeader(breach);
    if (overlap.anomaly === 'after-failover') return this.#ofFailover(overlap);
    return overlap.anomaly === 'two-leaders' ? ofTwoLeaders(overlap, breach.ofKey) : undefined;
  }

  #wasFalseWin({ overlap, ofKey }: Breach): boolean {
    return overlap!.holders.some((term) => isFalseWin(term, ofKey));
  }

  #ofCutOffLeader(breach: Breach): Fitting {
    const { ofKey } = breach;
    const { earlier, later, from, anomaly, fault } = breach.overlap!;
    const { limit, wrongFor } = this.bounds.get(breach)!;
    const resignedOnce = earlier.innerResigns.some(({ calledAt }) => calledAt < later.returnedAt);
    if (resignedOnce && later.returnedAt < earlier.calledAt + earlier.ttl) return causes.releasedTwice;
    if (earlier.lastYes && earlier.lastYes.calledAt < from) return causes.slowYes;
    if (fault!.kind === 'link' && fault!.from < earlier.returnedAt) return causes.lateGrant;
    if (
      faultsOn(ofKey, earlier.client, { from, to: from }).some(({ kind }) => kind === 'clock') &&
      limit !== undefined
    ) {
      return causes.wallClock;
    }
    if (limit !== undefined) return causes.stepsDownLate;
    // A fault that ended sooner than this does not show what the leader would have done.
    const wentOn = [...this.bounds].some(
      ([{ overlap }, other]) =>
        overlap!.anomaly === anomaly &&
        other.limit === undefined &&
        Math.min(other.wrongFor, overlap!.fault!.to - overlap!.from) >= earlier.lease,
    );
    if (wentOn) return causes.neverStepsDown;
    if (from + wrongFor < fault!.to + earlier.lease) return undefined;
    return wasSilent(earlier, from + wrongFor, ofKey) ? causes.stopsRenewing : causes.missesRefusal;
  }

  /** The store is blamed only where no flaw that the lock showed without a fault of servers can be. */
  #ofFailover({ earlier, later, fault }: TermOverlap): Fitting {
    const ofClients = this.#overlaps.filter(({ overlap }) => overlap!.anomaly !== 'after-failover');
    if (ofClients.some((other) => this.#ofOverlap(other, other.overlap!) === causes.falseWin)) return causes.falseWin;
    const leaseEnd = Math.max(fault!.from + this.election.freezes.spareTime(earlier), earlier.calledAt + earlier.ttl);
    if (later.returnedAt < leaseEnd) return causes.storeLostLock;
    const cutOff = ofClients.filter(({ overlap }) => overlap!.anomaly === 'cut-off-leader');
    const alike = longestOf(cutOff);
    return alike && (this.#ofCutOffLeader(alike) ?? usualAdvice(alike));
  }
}
