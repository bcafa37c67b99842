// Chooses the violations to list, and tells each with what people choose their settings by.
import { duration } from '../../../history/duration.ts';
import { slot } from '../../../slot.ts';
import type { ViolationText } from '../../ledger.ts';
import { faultsBefore, namesOf, varietyOf } from '../episodes.ts';
import { type Breach, type ElectionLedger, kindOf } from '../guarantees.ts';
import { inOrder } from '../story.ts';
import { messagesIn } from '../terms/messages.ts';
import type { Election, KeyElection } from '../terms/terms.ts';
import { lengthOf } from '../terms/time-spans.ts';
import { Adviser } from './fitting-advice.ts';
import { FollowUps } from './follow-ups.ts';
import { messageLines } from './message-lines.ts';
import { endedByItself, type OverlapBound, overlapBounds } from './overlap-endings.ts';

const inMs = (nanoseconds: number): number => Math.round(nanoseconds / 1e5) / 10;

const faultNames = ({ episode }: KeyElection): string => [...new Set(episode?.plan.faults)].sort().join('+');

function tellEnding(bound: OverlapBound): string {
  const { stale, by, wrongFor, limit } = bound;
  if (endedByItself(bound))
    return `The overlap is bounded: ${stale.client} stepped down by itself, ${duration(wrongFor)} late.`;
  const how =
    by === 'reply'
      ? `${stale.client} heard from the store again`
      : by === 'healing'
        ? 'we healed the fault'
        : 'we ended the work';
  return limit === undefined
    ? `The overlap is unbounded: it ended only because ${how}.`
    : `It ended because ${how}, but it is bounded: elsewhere a leader stepped down by itself, up to ${duration(limit)} late.`;
}

function tellFaults(breach: Breach): string[] {
  if (!breach.ofKey.episode) return [];
  const faults = faultsBefore(breach);
  if (faults.length === 0) return ['No fault had begun.'];
  return [`It came after ${faults.map(({ window }) => window.description).join(', and then ')}.`];
}

function tellVersions({ clients }: Breach, { names }: Election): string[] {
  const told = clients.filter((client) => names.has(client)).map((client) => `${client} ran ${names.get(client)}`);
  return told.length > 0 ? [`${told.join(', and ')}.`] : [];
}

/** In a rollout, the first line of each client says which version it ran. */
function withVersions(story: ViolationText['story'], { names }: Election): ViolationText['story'] {
  return story.flatMap((line, at) => {
    const { time, who } = line;
    const isFirst = who !== undefined && names.has(who) && story.findIndex((other) => other.who === who) === at;
    return isFirst ? [{ time, who, text: `ran ${names.get(who)}` }, line] : line;
  });
}

/** Adds the messages of the episode's victim, from a lease before its first fault until just after the violation. */
function withMessages(story: ViolationText['story'], breach: Breach, { lease }: Election): ViolationText['story'] {
  const { ofKey } = breach;
  const times = story.map(({ time }) => time!);
  const faults = ofKey.episode ? ofKey.faults.all : ofKey.faults.touching({ from: breach.from - lease, to: breach.to });
  const from = Math.min(breach.from, ...faults.map((fault) => fault.from)) - lease;
  const to = Math.min(Math.max(...times), breach.to + lease / 4);
  const victim =
    ofKey.episode?.plan.victim ?? faults.flatMap(({ clients }) => clients ?? []).at(0) ?? breach.clients[0];
  const moments = [...times, ...faults.flatMap((fault) => [fault.from, fault.to])];
  // A log line takes another way than the answers of its client, and may come a little after them.
  const messages = messagesIn(ofKey, victim, { from, to: to + lease / 10 }).filter(
    ({ kind, time }) => kind === 'printed' || time <= to,
  );
  return inOrder([...messageLines(victim, messages, moments, lease), ...story]);
}

/**
 * Lists the violations, the worst first. Of a run of episodes it lists one for each anomaly and set of faults, which is
 * all that a gate needs: an unbounded overlap if there is one, and otherwise the longest.
 */
export function listViolations(violations: readonly Breach[], election: Election, ledger: ElectionLedger): void {
  const bounds = overlapBounds(violations);
  const adviser = new Adviser(bounds, election);
  const byKind = new Map<string, Breach[]>();
  for (const breach of violations) slot(byKind, kindOf(breach), () => []).push(breach);
  const followUps = new Map([...byKind].map(([kind, ofKind]) => [kind, new FollowUps(ofKind, election.keys)]));

  function tell(breach: Breach): ViolationText {
    const { ofKey } = breach;
    const { advice, explanation, headline, story } = breach.describe();
    const [bound, ofKind] = [bounds.get(breach), followUps.get(kindOf(breach))!];
    const bisection = ofKind.bisection(ofKey);
    const isOfSameFaults = bisection && faultNames(bisection.ofKey) === faultNames(ofKey);
    return {
      headline,
      explanation: [
        explanation,
        ...tellVersions(breach, election),
        ...tellFaults(breach),
        ...(bound ? [tellEnding(bound)] : []),
        ...ofKind.tell(ofKey),
      ].join(' '),
      story: withVersions(withMessages(story, breach, election), election),
      faultMarks: ofKey.faults.all.map(({ window }) => window.start.index),
      advice: advice ?? adviser.adviceFor(breach),
      ...(breach.bounded !== undefined && { overlap: { ms: inMs(lengthOf(breach)), bounded: breach.bounded } }),
      ...(bound && { overlap: { ms: inMs(lengthOf(breach)), bounded: bound.limit !== undefined } }),
      ...(isOfSameFaults && { shortestFaultMs: Math.round(lengthOf(bisection.shortest) / 1e6) }),
      ...(ofKey.episode && { faults: namesOf(faultsBefore(breach)), episodes: ofKind.episodes }),
    };
  }

  /** Only a bounded overlap has a length of its own. Of others about as long, the one that is easiest to repeat is best. */
  function rankOf(breach: Breach): number[] {
    const { ofKey } = breach;
    const bound = bounds.get(breach);
    if (bound?.limit !== undefined || breach.bounded) return [1, lengthOf(breach)];
    const ofServers = ofKey.faults.all.some(({ kind }) => kind === 'servers');
    const isLong = lengthOf(breach) >= election.lease;
    const merits = [isLong, !ofServers, followUps.get(kindOf(breach))!.hasRecurred(ofKey)].map(Number);
    return [
      bound || breach.bounded === false ? 2 : 0,
      ...merits,
      -(ofKey.episode?.plan.faults.length ?? 0),
      lengthOf(breach),
    ];
  }

  const worstFirst = violations
    .map((breach) => ({ breach, rank: rankOf(breach) }))
    .sort((a, b) => b.rank.map((value, at) => value - a.rank[at]).find(Boolean) ?? 0);
  const listed = new Set<string>();
  for (const { breach } of worstFirst) {
    const { guarantee, anomaly, ofKey, time } = breach;
    const variety = ofKey.episode ? varietyOf(breach) : '';
    if (ofKey.episode && listed.has(variety)) continue;
    listed.add(variety);
    ledger.broken(guarantee, anomaly, ofKey.key, time, () => tell(breach), variety);
  }
}
