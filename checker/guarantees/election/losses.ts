// The two guarantees about how a term ends: a leader hears of a real loss, and does not lose without a reason.
import { duration } from '../../history/duration.ts';
import { equal, shown } from '../../history/values.ts';
import type { ViolationText } from '../ledger.ts';
import { isFault } from './terms/disturbances.ts';
import { lengthOf, uncovered } from './terms/time-spans.ts';
import { againstStalls, type ElectionLedger, noRecoveryTime, untested } from './guarantees.ts';
import { inOrder, keyName, lasted, resignedLate, won } from './story.ts';
import { isLongStall } from './terms/freezes.ts';
import type { Election, Term } from './terms/terms.ts';

const longestError = 200;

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
  const chances = uncovered(stale, disturbances.touching(client, stale).filter(isFault));
  const chance = chances.find((span) => lengthOf(span) - disturbances.stalledTime([client], span) >= bound);
  if (!chance) {
    if (term.no || !chances.some((span) => lengthOf(span) >= bound)) return;
    const reason = `${client} never noticed its loss, but stalls took up too much of its time; ${againstStalls}`;
    return ledger.unproven('loss-noticed', 'inconclusive', reason);
  }
  ledger.broken('loss-noticed', 'unnoticed-loss', key, chance.from + bound, () => ({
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

/** What may have ended a term that ended with a no, within the bound before. */
function reasonForLoss(term: Term, bound: number, { disturbances }: Election): 'fault' | 'stall' | undefined {
  const { client, calledAt, lease } = term;
  const no = term.no!;
  const before = disturbances.touching(client, { from: no.calledAt - bound, to: no.returnedAt });
  if (before.some(isFault)) return 'fault';
  // A stall that was over a whole lease before the campaign began cannot have cost this term.
  const frozen = before.some((one) => isLongStall(one, term) && one.to > calledAt - lease);
  const lately = { from: Math.max(no.calledAt - 2 * lease, calledAt), to: no.returnedAt };
  return frozen || disturbances.couldCostLease(term, lately) ? 'stall' : undefined;
}

function outlastsTwoTtls({ lastYes, certainUntil = -Infinity, successor, returnedAt, ttl }: Term): boolean {
  return !!lastYes && Math.min(certainUntil, successor?.returnedAt ?? Infinity) - returnedAt > 2 * ttl;
}

/** Broken when a term ends with a no, and no fault or stall can be the reason. */
export function judgeKeepsLead(terms: readonly Term[], election: Election, ledger: ElectionLedger): void {
  const { recovery } = election;
  if (recovery === undefined) return ledger.unproven('keeps-lead', 'untested', noRecoveryTime);
  const tested = terms.some(outlastsTwoTtls);
  if (tested) ledger.exercised('keeps-lead');
  for (const term of terms.filter(({ no }) => no)) {
    const bound = term.lease + recovery;
    const reason = reasonForLoss(term, bound, election);
    if (!reason)
      ledger.broken('keeps-lead', 'lost-lead', term.key, term.no!.returnedAt, () =>
        describeLostLead(term, bound, terms),
      );
    else if (reason === 'stall' && !tested) {
      const why = `${untested['keeps-lead']}, and stalls may have been the cause; ${againstStalls}`;
      ledger.unproven('keeps-lead', 'inconclusive', why);
    }
  }
}

/** The last older term whose resign ended during this one. One that ends just after the win is the usual handover. */
function strayResignerOf(term: Term, terms: readonly Term[]): Term | undefined {
  return terms.findLast(
    ({ key, resign, return: won }) =>
      won < term.return &&
      resign !== undefined &&
      resign.returnedAt > term.returnedAt + term.ttl / 10 &&
      resign.return < term.no!.return &&
      equal(key, term.key),
  );
}

function describeLostLead(term: Term, bound: number, terms: readonly Term[]): ViolationText {
  const { client, key, returnedAt: wonAt, ttl } = term;
  const no = term.no!;
  const length = duration(no.returnedAt - wonAt);
  const threw = no.error === undefined ? 'threw' : `threw ${shown(no.error, longestError)}`;
  const stray = strayResignerOf(term, terms);
  const circumstance = stray ? `following a late resign of ${stray.client}` : 'with nothing wrong';
  return {
    headline: `${client} lost the lead of ${keyName(key)} after ${length}, ${circumstance}`,
    explanation:
      `${client} had not resigned, and ${length} after its win it ` +
      `${no.outcome === 'fail' ? 'said that it no longer led' : `${threw} when asked whether it led`}. Its TTL was ` +
      `${duration(ttl)}. No fault had touched it or the store in the ${duration(bound)} before, and no stall explains it.` +
      (stray ? ` ${stray.client} was still resigning from an older term, which may have freed the key.` : ''),
    story: inOrder([won(term), ...(stray ? [resignedLate(stray)] : []), ...lasted(term)]),
  };
}
