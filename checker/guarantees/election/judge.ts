import { duration } from '../../history/duration.ts';
import type { Judge } from '../../judgement.ts';
import { Ledger } from '../ledger.ts';
import { requireRisingTokens } from '../ownership/fenced-effects.ts';
import { advice } from './advice.ts';
import { judgeActsWithoutTokens, judgeActsWithTokens } from './fenced-effects.ts';
import { untested } from './guarantees.ts';
import { judgeKeepsLead, judgeLossNoticed } from './losses.ts';
import { isExcusedByStall, judgeOneLeader } from './one-leader.ts';
import { judgeRecovers } from './recovers.ts';
import { judgeRisingTokens } from './rising-tokens.ts';
import { drawElection } from './terms/drawing.ts';
import { termOverlaps } from './terms/term-overlaps.ts';
import { electionOf, type Term } from './terms/terms.ts';
import { timingMeanings, timingsOf } from './timings.ts';
import { waitsOf } from './terms/waits.ts';

function remarksOn(terms: readonly Term[], excusedActs: number): string[] {
  const remarks: string[] = [];
  const stalled = terms.filter(isExcusedByStall).length;
  if (stalled > 0) {
    remarks.push(`Stalls of a client or of the runner excused ${stalled} of ${terms.length} terms from one-leader.`);
  }
  const longer = terms.find(({ ttl, askedTtl }) => ttl >= 1.5 * askedTtl);
  if (longer) {
    remarks.push(
      `The store kept a TTL of ${duration(longer.ttl)}, not ${duration(longer.askedTtl)}, so fewer faults fitted into ` +
        `the run, and a late grant may have timed out unseen. With --set ttl-ms=${Math.ceil(longer.ttl / 1e6)} both are tested.`,
    );
  }
  if (excusedActs > 0) {
    remarks.push(
      'A leader that had been frozen or stalled worked while another led, and its work was accepted. This election gives no ' +
        'fencing tokens, so a long pause can always cause that: the work must be safe to do twice.',
    );
  }
  return remarks;
}

/** Locks and elections: `campaign`, `leads`, `act` and `resign`, each with the value `{client, owner, …}`. */
export const election: Judge = {
  name: 'election',
  guarantees: Object.keys(untested),
  advice,
  timings: timingMeanings,
  terms: drawElection,
  // A campaign waits for the leader to leave, and the other calls may never leave the client.
  timesStore: () => false,
  judge(history) {
    const whole = electionOf(history);
    const keys = whole.keys.map((ofKey) => ({
      ...ofKey,
      waits: waitsOf(ofKey, whole),
      overlaps: termOverlaps(ofKey, whole),
    }));
    const terms = keys.flatMap((ofKey) => ofKey.terms);
    const ledger = new Ledger(untested, history.marks);
    judgeOneLeader(keys, whole, ledger);
    for (const term of terms) judgeLossNoticed(term, whole, ledger);
    judgeKeepsLead(terms, whole, ledger);
    let excusedActs = 0;
    for (const ofKey of keys) {
      judgeRecovers(ofKey, ofKey.waits.all, whole, ledger);
      judgeRisingTokens(ofKey, ledger);
      judgeActsWithTokens(ofKey, ledger);
      excusedActs += judgeActsWithoutTokens(ofKey, whole, ledger);
    }
    requireRisingTokens(
      terms.every(({ token, acts }) => token || acts.length === 0),
      ledger,
    );
    return { ...ledger.result(), remarks: remarksOn(terms, excusedActs), timings: timingsOf(keys, whole) };
  },
};
