// The two guarantees about how a term ends: a leader hears of a real loss, and does not lose without a reason.
import { duration } from '../../history/duration.ts';
import { shown } from '../../history/values.ts';
import type { ViolationText } from '../ledger.ts';
import { causes } from './advice.ts';
import { type Breach, type ElectionLedger, noRecoveryTime } from './guarantees.ts';
import { inOrder, keyName, lasted, resignedLate, won } from './story.ts';
import { type Election, faultsOn, type KeyElection, type Term } from './terms/terms.ts';
import { lengthOf, longestOf, uncovered } from './terms/time-spans.ts';

const longestError = 200;
/** A sound lock may give up its lead after a delay of this share of the TTL, if it renews late or times out early. */
export const losingShare = 0.1;

const provenTerms = ({ terms }: KeyElection): Term[] => terms.filter(({ isProof }) => isProof);

/** Whether the term ended with a no, and its key passed on before a resign could have freed it. */
export function noticedLoss({ no, successor, resign, isProof }: Term): boolean {
  return isProof && !!no && !!successor && successor.return < (resign?.return ?? Infinity);
}

/** Broken when a replaced leader still says yes after it has had the whole bound, free of faults, to notice. */
export function judgeLossNoticed(ofKey: KeyElection, { recovery }: Election, ledger: ElectionLedger): Breach[] {
  return provenTerms(ofKey).flatMap((term): Breach[] => {
    const { successor, lastYes, certainUntil, client, key } = term;
    if (noticedLoss(term) && recovery !== undefined) ledger.exercised('loss-noticed');
    if (!successor || !lastYes || certainUntil === undefined || certainUntil <= successor.returnedAt) return [];
    if (recovery === undefined) {
      ledger.unproven('loss-noticed', 'untested', noRecoveryTime);
      return [];
    }
    const bound = term.lease + recovery;
    const stale = { from: successor.returnedAt, to: certainUntil };
    const chance = longestOf(uncovered(stale, faultsOn(ofKey, client, stale)));
    if (!chance || lengthOf(chance) < bound) return [];
    const time = chance.from + bound;
    const describe = () => ({
      headline: `${client} still claimed to lead ${keyName(key)} ${duration(lengthOf(stale))} after it was replaced`,
      explanation:
        `${successor.client} took over, and ${client} went on saying that it led. It could run and reach the store for ` +
        `${duration(lengthOf(chance))} of that time, and had ${duration(bound)} to notice: the TTL plus the recovery time.`,
      story: inOrder([
        won(term),
        won(successor),
        { time, who: client, text: 'should have noticed by now' },
        ...lasted(term),
      ]),
    });
    const when = { ...chance, time, clients: [client], excess: lengthOf(chance) - bound };
    return [{ guarantee: 'loss-noticed', anomaly: 'unnoticed-loss', ofKey, ...when, describe }];
  });
}

function outlastsTwoTtls({ lastYes, certainUntil = -Infinity, successor, returnedAt, ttl }: Term): boolean {
  return !!lastYes && Math.min(certainUntil, successor?.returnedAt ?? Infinity) - returnedAt > 2 * ttl;
}

/** Broken when a term ends with a no, and no fault touched its client or the servers since a lease before its win. */
export function judgeKeepsLead(ofKey: KeyElection, { disturbances }: Election, ledger: ElectionLedger): Breach[] {
  if (provenTerms(ofKey).some(outlastsTwoTtls)) ledger.exercised('keeps-lead');
  return provenTerms(ofKey).flatMap((term): Breach[] => {
    const { client, returnedAt: wonAt, lease, ttl, no, successor } = term;
    if (!no) return [];
    const faults = disturbances.faults([client], { from: wonAt - lease, to: no.returnedAt });
    if (faults.some(({ window }) => window.start.index < no.return)) return [];
    const from = Math.max(wonAt, Math.min(no.calledAt - lease, successor?.returnedAt ?? Infinity));
    const when = { from, to: no.returnedAt, time: no.returnedAt, clients: [client], excess: losingShare * ttl };
    const describe = () => describeLostLead(term, ofKey.terms);
    return [{ guarantee: 'keeps-lead', anomaly: 'lost-lead', ofKey, ...when, lastEvent: no.return, describe }];
  });
}

/** The last older term whose resign ended during this one. One that ends just after the win is the usual handover. */
function strayResignerOf(term: Term, terms: readonly Term[]): Term | undefined {
  return terms.findLast(
    ({ resign, return: won }) =>
      won < term.return &&
      resign !== undefined &&
      resign.returnedAt > term.returnedAt + term.ttl / 10 &&
      resign.return < term.no!.return,
  );
}

function describeLostLead(term: Term, terms: readonly Term[]): ViolationText {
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
      `${duration(ttl)}. No fault had touched it or the servers since a lease before that win, and no stall explains it.` +
      (stray ? ` ${stray.client} was still resigning from an older term, which may have freed the key.` : ''),
    story: inOrder([won(term), ...(stray ? [resignedLate(stray)] : []), ...lasted(term)]),
    advice: stray && causes.strayRelease,
  };
}
