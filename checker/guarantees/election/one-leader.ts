import { duration } from '../../history/duration.ts';
import type { StoryLine } from '../../judgement.ts';
import type { ViolationText } from '../ledger.ts';
import { lengthOf, type TimeSpan, uncovered } from './terms/disturbances.ts';
import type { ElectionLedger } from './guarantees.ts';
import { campaigned, inOrder, keyName, lasted, won } from './story.ts';
import type { TermOverlap } from './terms/term-overlaps.ts';
import type { KeyElection, Term } from './terms/terms.ts';
import type { Wait } from './terms/waits.ts';

/** For how much of a span some client other than the term's was waiting. */
export function contestedTime({ client }: Term, span: TimeSpan, waits: readonly Wait[]): number {
  const rivals = waits.filter((wait) => wait.client !== client && wait.from <= span.to && wait.to >= span.from);
  return uncovered(span, rivals).reduce((rest, alone) => rest - lengthOf(alone), lengthOf(span));
}

/** Broken when two terms on one key are certain at once, and neither is excused. */
export function judgeOneLeader(
  election: KeyElection,
  waits: readonly Wait[],
  overlaps: readonly TermOverlap[],
  ledger: ElectionLedger,
): void {
  const { key, terms } = election;
  if (terms.some((term) => term.unexcused && contestedTime(term, term.unexcused, waits) > term.ttl)) {
    ledger.exercised('one-leader');
  }
  // Only the first few are told, and the longest say the most.
  for (const overlap of overlaps.toSorted((a, b) => lengthOf(b) - lengthOf(a))) {
    ledger.broken('one-leader', overlap.anomaly, key, () => describeOverlap(overlap, election));
  }
  for (const term of terms) noteStaleBelief(term, ledger);
}

function explainCause({ anomaly, earlier, later }: TermOverlap): string {
  return {
    'cut-off-leader': `${earlier.client} had trouble reaching the store, and went on leading after its lease had passed on.`,
    'late-grant': `The win of ${later.client} arrived after its lease had passed on, and was taken for a fresh one.`,
    'after-failover': `The servers were under a fault, or had just been, and the store gave the key away without ${earlier.client} stepping down.`,
    'two-leaders': `No fault of the servers or of ${earlier.client}'s link explains it.`,
  }[anomaly];
}

/** A resign that was under way when the later term began may be what freed the key. */
function strayResigns({ earlier, later }: TermOverlap, { terms }: KeyElection): StoryLine[] {
  return terms.flatMap(({ client, resign, call }) => {
    if (!resign || call === earlier.call || resign.call > later.return || resign.return < earlier.return) return [];
    if (resign.returnedAt < later.returnedAt - later.ttl || resign.outcome !== 'ok') return [];
    return { time: resign.calledAt, who: client, text: 'began to resign from an older term', operation: resign.call };
  });
}

function describeOverlap(overlap: TermOverlap, election: KeyElection): ViolationText {
  const { earlier, later, anomaly } = overlap;
  const length = duration(lengthOf(overlap));
  return {
    headline: `two leaders held ${keyName(election.key)} for ${length}`,
    explanation:
      `${earlier.client} and ${later.client} both believed that they led, for at least ${length}, and neither had ` +
      `been frozen. ${explainCause(overlap)}`,
    story: inOrder([
      won(earlier),
      ...(anomaly === 'late-grant' ? [campaigned(later)] : []),
      ...(anomaly === 'two-leaders' ? strayResigns(overlap, election) : []),
      won(later),
      ...lasted(earlier),
      ...lasted(later),
    ]),
  };
}

function noteStaleBelief(term: Term, ledger: ElectionLedger): void {
  const { freeze, successor, certainUntil, client, key } = term;
  if (!freeze || !successor || certainUntil === undefined) return;
  const since = Math.max(successor.returnedAt, Math.min(freeze.to, certainUntil));
  if (certainUntil <= successor.returnedAt) return;
  ledger.found('stale-belief', key, () => ({
    explanation:
      `${client} ${freeze.kind === 'pause' ? 'was paused' : 'stalled'} for ${duration(lengthOf(freeze))}, and ` +
      `${successor.client} took over ${keyName(key)}. Once it ran again, ${client} believed for another ` +
      `${duration(certainUntil - since)} that it led. No lease can prevent that, so it does not break one-leader.`,
    operations: [term.call, successor.call, ...(term.lastYes ? [term.lastYes.call] : [])].sort((a, b) => a - b),
  }));
}
