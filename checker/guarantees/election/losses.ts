// The two guarantees about how a term ends: a leader hears of a real loss, and does not lose without a reason.
import { duration } from '../../history/duration.ts';
import { isFault, lengthOf, uncovered } from './terms/disturbances.ts';
import { type ElectionLedger, noRecoveryTime } from './guarantees.ts';
import { inOrder, keyName, lasted, won } from './story.ts';
import { harmfulShare } from './terms/term-overlaps.ts';
import { type Election, isLongStall, type Term } from './terms/terms.ts';

/** Whether the term ended with a no, and its key passed on before a resign could have freed it. */
export function noticedLoss({ no, successor, resign }: Term): boolean {
  return !!no && !!successor && successor.return < (resign?.return ?? Infinity);
}

/** Broken when a replaced leader still says yes after it has had the whole bound, free of faults and stalls, to notice. */
export function judgeLossNoticed(term: Term, { disturbances, recovery }: Election, ledger: ElectionLedger): void {
  const { successor, lastYes, certainUntil, client, key } = term;
  if (noticedLoss(term) && recovery !== undefined) ledger.exercised('loss-noticed');
  if (!successor || !lastYes || certainUntil === undefined || certainUntil <= successor.returnedAt) return;
  if (recovery === undefined) return ledger.unproven('loss-noticed', 'untested', noRecoveryTime);

  const bound = term.lease + recovery;
  const stale = { from: successor.returnedAt, to: certainUntil };
  const chance = uncovered(stale, disturbances.touching(client, stale).filter(isFault)).find(
    (span) => lengthOf(span) - disturbances.stalledTime([client], span) >= bound,
  );
  if (!chance) return;
  ledger.broken('loss-noticed', 'unnoticed-loss', key, () => ({
    headline: `${client} still claimed to lead ${keyName(key)} ${duration(lengthOf(stale))} after it was replaced`,
    explanation:
      `${successor.client} took over, and ${client} went on saying that it led. It could run and reach the store for ` +
      `${duration(lengthOf(chance))} of that time, and had ${duration(bound)} to notice: the TTL plus the recovery time.`,
    story: inOrder([
      won(term),
      won(successor),
      { time: chance.from + bound, who: client, text: 'should have noticed by now' },
      ...lasted(term),
    ]),
  }));
}

/** Broken when a term ends with a no, and no fault or stall can be the reason. */
export function judgeKeepsLead(term: Term, { disturbances, recovery }: Election, ledger: ElectionLedger): void {
  const { no, client, key, calledAt, returnedAt: wonAt, certainUntil = wonAt, lease, ttl } = term;
  if (recovery === undefined) return ledger.unproven('keeps-lead', 'untested', noRecoveryTime);
  const keptUntil = Math.min(certainUntil, term.successor?.returnedAt ?? Infinity);
  if (term.lastYes && keptUntil - wonAt > 2 * ttl) ledger.exercised('keeps-lead');
  if (!no) return;

  const bound = lease + recovery;
  const before = disturbances.touching(client, { from: no.calledAt - bound, to: no.returnedAt });
  // A stall that was over a whole lease before the campaign began cannot have cost this term.
  if (before.some((one) => isFault(one) || (isLongStall(one, term) && one.to > calledAt - lease))) return;
  const lately = { from: no.calledAt - 2 * lease, to: no.returnedAt };
  if (disturbances.stalledTime([client], lately) >= harmfulShare * ttl) return;

  const length = duration(no.returnedAt - wonAt);
  ledger.broken('keeps-lead', 'lost-lead', key, () => ({
    headline: `${client} lost the lead of ${keyName(key)} after ${length}, with nothing wrong`,
    explanation:
      `${client} had not resigned, and ${length} after its win it ` +
      `${no.outcome === 'fail' ? 'said that it no longer led' : 'threw when asked whether it led'}. Its TTL was ` +
      `${duration(ttl)}. No fault had touched it or the store in the ${duration(bound)} before, and no stall explains it.`,
    story: inOrder([won(term), ...lasted(term)]),
  }));
}
