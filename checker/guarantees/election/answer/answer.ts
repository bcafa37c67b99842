// Chooses the violations to list, and tells each with what people choose their settings by.
import { duration } from '../../../history/duration.ts';
import { slot } from '../../../slot.ts';
import type { ViolationText } from '../../ledger.ts';
import { landedFaults } from '../episodes.ts';
import { type Breach, type ElectionLedger, kindOf } from '../guarantees.ts';
import { inOrder, keyName } from '../story.ts';
import type { Fault } from '../terms/disturbances.ts';
import { messagesIn } from '../terms/messages.ts';
import type { Election, KeyElection } from '../terms/terms.ts';
import { lengthOf, longestOf } from '../terms/time-spans.ts';
import { fittingAdvice } from './fitting-advice.ts';
import { messageLines } from './message-lines.ts';
import { endedByItself, type OverlapBound, overlapBounds } from './overlap-endings.ts';

const inMs = (nanoseconds: number): number => Math.round(nanoseconds / 1e5) / 10;

const faultNames = ({ episode }: KeyElection): string => [...new Set(episode?.plan.faults)].sort().join('+');

/** The episode that this one looks into, or itself. */
const originalOf = ({ episode }: KeyElection): string | undefined => episode?.plan.of ?? episode?.plan.key;

function tellEnding(bound: OverlapBound): string {
  const { stale, by, wrongFor, limit } = bound;
  if (endedByItself(bound))
    return `The overlap is bounded: ${stale.client} stepped down by itself, ${duration(wrongFor)} late.`;
  const how = by === 'healing' ? 'we healed the fault' : 'we ended the work';
  return limit === undefined
    ? `The overlap is unbounded: it ended only because ${how}.`
    : `It ended because ${how}, but it is bounded: elsewhere a leader stepped down by itself, up to ${duration(limit)} late.`;
}

/** The shortest of these violations' faults, if a shorter one was looked for. `alike` have the same kind and faults. */
function shortestFault(alike: readonly Breach[], { keys }: Election): Fault | undefined {
  const originals = new Set(alike.map(({ ofKey }) => originalOf(ofKey)));
  if (!keys.some(({ episode }) => episode?.plan.purpose === 'shorten' && originals.has(episode.plan.of)))
    return undefined;
  const faults = alike.flatMap(({ ofKey }) => longestOf(landedFaults(ofKey)) ?? []);
  return faults.toSorted((a, b) => lengthOf(a) - lengthOf(b)).at(0);
}

/** What the episodes on fresh clients showed: those that confirm this very episode, or else another of its kind. */
function tellRecurrence(breach: Breach, ofKind: readonly Breach[], { keys }: Election): string[] {
  const confirming = (some: readonly Breach[]) =>
    keys.filter(
      ({ episode }) =>
        episode?.plan.purpose === 'confirm' && some.some(({ ofKey }) => originalOf(ofKey) === episode.plan.of),
    );
  const own = confirming([breach]);
  const tries = own.length > 0 ? own : confirming(ofKind);
  const recurred = tries.filter((ofKey) => ofKind.some((other) => other.ofKey === ofKey));
  const it = own.length > 0 ? 'It' : 'Another episode of this kind';
  if (recurred.some(({ episode }) => !episode!.after)) return [`${it} recurred on fresh clients.`];
  const earlier = keys.find(({ episode }) => recurred.length > 0 && episode?.plan.key === recurred[0].episode!.after);
  if (recurred.length > 0) {
    const faults = earlier ? landedFaults(earlier).map(({ window }) => window.description) : [];
    const what = faults.length > 0 ? `, in which ${faults.join(', and ')}` : '';
    return [
      `${it} recurred on fresh clients only after the earlier episode ${keyName(recurred[0].episode!.after!)}${what}.`,
    ];
  }
  return tries.some(({ episode }) => episode!.finished)
    ? [`${it} did not recur on fresh clients, but it counts all the same.`]
    : [];
}

function tellFaults({ ofKey, to }: Breach): string[] {
  if (!ofKey.episode) return [];
  const faults = landedFaults(ofKey).filter(({ from }) => from <= to);
  if (faults.length === 0) return ['No fault had begun.'];
  return [`It came after ${faults.map(({ window }) => window.description).join(', and then ')}.`];
}

/** Adds the messages of the episode's victim, from a lease before its first fault until the story's end. */
function withMessages(story: ViolationText['story'], breach: Breach, { lease }: Election): ViolationText['story'] {
  const { ofKey } = breach;
  const times = story.map(({ time }) => time!);
  const faults = ofKey.episode ? ofKey.faults.all : ofKey.faults.touching({ from: breach.from - lease, to: breach.to });
  const span = { from: Math.min(breach.from, ...faults.map(({ from }) => from)) - lease, to: Math.max(...times) };
  const victim =
    ofKey.episode?.plan.victim ?? faults.flatMap(({ clients }) => clients ?? []).at(0) ?? breach.clients[0];
  const moments = [...times, ...faults.flatMap(({ from, to }) => [from, to])];
  return inOrder([...messageLines(victim, messagesIn(ofKey, victim, span), moments, lease), ...story]);
}

/**
 * Lists the violations, the worst first. Of a run of episodes it lists one for each anomaly and set of faults, which is
 * all that a gate needs: an unbounded overlap if there is one, and otherwise the longest.
 */
export function listViolations(violations: readonly Breach[], election: Election, ledger: ElectionLedger): void {
  const bounds = overlapBounds(violations);
  const isUnbounded = (breach: Breach) => bounds.has(breach) && bounds.get(breach)!.limit === undefined;
  const byKind = new Map<string, Breach[]>();
  for (const breach of violations) slot(byKind, kindOf(breach), () => []).push(breach);

  function tell(breach: Breach): ViolationText {
    const { ofKey, overlap } = breach;
    const { advice, explanation, headline, story } = breach.describe();
    const ofKind = byKind.get(kindOf(breach))!;
    const bound = bounds.get(breach);
    const shortestUnder = (names: string) =>
      shortestFault(
        ofKind.filter((other) => faultNames(other.ofKey) === names),
        election,
      );
    const own = shortestUnder(faultNames(ofKey));
    const shortest =
      own ?? [...new Set(ofKind.map((other) => faultNames(other.ofKey)))].map(shortestUnder).find(Boolean);
    const isShortened = ofKey.episode && shortest;
    return {
      headline,
      explanation: [
        explanation,
        ...tellFaults(breach),
        ...(bound ? [tellEnding(bound)] : []),
        ...(isShortened
          ? [
              `The shortest ${shortest.window.name} that still caused this lasted about ${duration(lengthOf(shortest))}.`,
            ]
          : []),
        ...tellRecurrence(breach, ofKind, election),
      ].join(' '),
      story: withMessages(story, breach, election),
      faultMarks: ofKey.faults.all.map(({ window }) => window.start.index),
      advice: advice ?? fittingAdvice(breach, bound, violations, election),
      ...(overlap && { overlap: { ms: inMs(lengthOf(overlap)), bounded: !isUnbounded(breach) } }),
      ...(own && { shortestFaultMs: Math.round(lengthOf(own) / 1e6) }),
      ...(ofKey.episode && {
        faults: [...new Set(ofKey.episode.plan.faults)],
        episodes: new Set(ofKind.map((other) => originalOf(other.ofKey))).size,
      }),
    };
  }

  const listed = new Set<string>();
  const worstFirst = violations.toSorted(
    (a, b) => Number(isUnbounded(b)) - Number(isUnbounded(a)) || lengthOf(b) - lengthOf(a),
  );
  for (const breach of worstFirst) {
    const { guarantee, anomaly, ofKey, time } = breach;
    const variety = ofKey.episode ? `${kindOf(breach)} ${faultNames(ofKey)}` : '';
    if (ofKey.episode && listed.has(variety)) continue;
    listed.add(variety);
    ledger.broken(guarantee, anomaly, ofKey.key, time, () => tell(breach), variety);
  }
}
