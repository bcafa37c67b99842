import { duration } from '../../history/duration.ts';
import type { Judge } from '../../judgement.ts';
import { Ledger } from '../ledger.ts';
import { requireRisingTokens } from '../ownership/fenced-effects.ts';
import { advice } from './advice.ts';
import { listViolations } from './answer/answer.ts';
import { EpisodeOutcomes } from './episodes.ts';
import { judgeActsWithoutTokens, judgeActsWithTokens } from './fenced-effects.ts';
import { type Breach, untested, untestedOf } from './guarantees.ts';
import { judgeReentries } from './holders/blocked-reentry.ts';
import { remarksOnHolders } from './holders/remarks.ts';
import { judgeShares } from './holders/shares.ts';
import { judgeKeepsLead, judgeLossNoticed } from './losses.ts';
import { judgeOneLeader } from './one-leader.ts';
import { withLateLines } from './programs/late-lines.ts';
import { judgeWork } from './programs/work.ts';
import { judgeRecovers } from './recovers.ts';
import { judgeRisingTokens } from './rising-tokens.ts';
import { drawElection } from './terms/drawing.ts';
import { couldBeStalls } from './terms/stalls.ts';
import { electionOf, type Term } from './terms/terms.ts';
import { timingMeanings, timingsOf } from './timings.ts';

function remarksOn(terms: readonly Term[], hasExcusedActs: boolean): string[] {
  const remarks: string[] = [];
  const longer = terms.find(({ ttl, askedTtl }) => ttl >= 1.5 * askedTtl);
  if (longer) {
    remarks.push(
      `The store kept a TTL of ${duration(longer.ttl)}, not ${duration(longer.askedTtl)}, so a late grant may have ` +
        `timed out unseen. With --set ttl-ms=${Math.ceil(longer.ttl / 1e6)} that is tested too.`,
    );
  }
  if (hasExcusedActs) {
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
  timings: timingMeanings,
  terms: drawElection,
  // A campaign waits for the leader to leave, and the other calls may never leave the client.
  timesStore: () => false,
  judge(history) {
    const whole = electionOf(history);
    const { keys } = whole;
    const ledger = new Ledger(untestedOf(whole), history.marks);
    const unfenced = keys.map((ofKey) => judgeActsWithoutTokens(ofKey, whole));
    const overlaps = judgeOneLeader(whole, ledger);
    const found = [
      ...overlaps,
      ...keys.flatMap((ofKey) => judgeWork(ofKey, whole, overlaps)),
      ...judgeShares(whole, ledger),
      ...judgeRecovers(whole, ledger),
      ...unfenced.flatMap((ofKey) => ofKey.breaches),
      ...keys.flatMap((ofKey) => [
        ...judgeLossNoticed(ofKey, whole, ledger),
        ...judgeKeepsLead(ofKey, whole, ledger),
        ...judgeReentries(ofKey, whole),
        ...(whole.permits > 1
          ? []
          : [...judgeRisingTokens(ofKey, whole, ledger), ...judgeActsWithTokens(ofKey, ledger)]),
      ]),
    ];
    const breaches = withLateLines(found, whole);
    const isInDoubt = (breach: Breach) => breach.doubt !== undefined || couldBeStalls(breach, whole);
    const [violations, doubtful] = [breaches.filter((breach) => !isInDoubt(breach)), breaches.filter(isInDoubt)];
    listViolations(violations, whole, ledger);

    const outcomes = new EpisodeOutcomes(whole, { violations, doubtful });
    for (const { guarantee, ofKey, reason } of outcomes.doubts()) {
      // A doubt must outlive a violation of another kind, since that one may be accepted.
      if (ledger.isBroken(guarantee))
        ledger.found('undecided-key', ofKey.key, () => ({ explanation: reason, operations: [] }));
      else ledger.unproven(guarantee, 'inconclusive', reason);
    }
    const terms = keys.flatMap((ofKey) => ofKey.terms);
    requireRisingTokens(
      terms.every(({ token, acts }) => token || acts.length === 0),
      ledger,
    );
    for (const name of whole.permits > 1 ? (['rising-tokens', 'fenced-effects'] as const) : []) {
      ledger.unproven(name, 'untested', 'any two holders of a semaphore may coexist, so no token can refuse either');
    }
    const episodes = outcomes.counts();
    return {
      ...ledger.result(),
      remarks: [
        ...remarksOnHolders(whole),
        ...outcomes.remarks(),
        ...remarksOn(
          terms,
          unfenced.some(({ excused }) => excused > 0),
        ),
      ],
      timings: timingsOf(keys, violations),
      ...(episodes && { episodes }),
    };
  },
};
