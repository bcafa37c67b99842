import type { Judge } from '../../judgement.ts';
import { Ledger } from '../ledger.ts';
import { advice } from './advice.ts';
import { judgeActsWithoutTokens, judgeActsWithTokens } from './fenced-effects.ts';
import { type ElectionLedger, untested } from './guarantees.ts';
import { judgeKeepsLead, judgeLossNoticed } from './losses.ts';
import { contestedTime, judgeOneLeader } from './one-leader.ts';
import { judgeRecovers } from './recovers.ts';
import { judgeRisingTokens } from './rising-tokens.ts';
import { termOverlaps } from './terms/term-overlaps.ts';
import { type Election, electionOf } from './terms/terms.ts';
import { ElectionTimings } from './timings.ts';
import { waitsOf } from './terms/waits.ts';

/** A history in which no leader ever had a rival says nothing about the election, so it must not pass. */
function requireContest({ keys }: Election, contested: boolean, ledger: ElectionLedger): void {
  const tested = ledger.result().guarantees[0].status !== 'untested';
  if (tested) return;
  const stalled = keys.some(({ terms }) => terms.some(({ freeze }) => freeze?.kind === 'stall'));
  if (stalled) {
    const reason = `${untested['one-leader']}, and stalls excused some terms; use a longer TTL or a quieter machine`;
    ledger.unproven('one-leader', 'inconclusive', reason);
  } else if (!contested) ledger.unproven('one-leader', 'inconclusive', 'no client waited while another led');
}

function remarksOn({ keys }: Election, excusedActs: number): string[] {
  const terms = keys.flatMap((ofKey) => ofKey.terms);
  const stalled = terms.filter(({ freeze }) => freeze?.kind === 'stall').length;
  const remarks: string[] = [];
  if (stalled > 0) {
    remarks.push(`Stalls of a client or of the runner excused ${stalled} of ${terms.length} terms from one-leader.`);
  }
  if (excusedActs > 0) {
    remarks.push(
      'A leader that had been frozen worked while another led, and its work was accepted. This election gives no ' +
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
  judge(history) {
    const whole = electionOf(history);
    const ledger = new Ledger(untested);
    const timings = new ElectionTimings(whole);
    let [contested, excusedActs] = [false, 0];
    for (const ofKey of whole.keys) {
      const waits = waitsOf(ofKey, whole);
      const overlaps = termOverlaps(ofKey, whole);
      judgeOneLeader(ofKey, waits, overlaps, ledger);
      for (const term of ofKey.terms) {
        judgeLossNoticed(term, whole, ledger);
        judgeKeepsLead(term, whole, ledger);
      }
      judgeRecovers(ofKey, waits, whole, ledger);
      judgeRisingTokens(ofKey, ledger);
      judgeActsWithTokens(ofKey, ledger);
      excusedActs += judgeActsWithoutTokens(ofKey, whole, ledger);
      timings.add(ofKey.terms, waits, overlaps);
      contested ||= ofKey.terms.some((term) => term.unexcused && contestedTime(term, term.unexcused, waits) > 0);
    }
    requireContest(whole, contested, ledger);
    return { ...ledger.result(), remarks: remarksOn(whole, excusedActs), timings: timings.result() };
  },
};
