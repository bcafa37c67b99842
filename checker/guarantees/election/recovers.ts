import { duration } from '../../history/duration.ts';
import { slot } from '../../slot.ts';
import type { ViolationText } from '../ledger.ts';
import { type Breach, type ElectionLedger, noRecoveryTime } from './guarantees.ts';
import { startingTime, timesWithoutAllCopies } from './programs/waiting.ts';
import { campaigned, inOrder, keyName, lasted, won } from './story.ts';
import { touches } from './terms/disturbances.ts';
import { messagesIn, sampleKeys, undisturbedTime } from './terms/messages.ts';
import { stalledShare } from './terms/stalls.ts';
import { type Election, faultsOn, heldTime, type KeyElection, termsDuring } from './terms/terms.ts';
import { lengthOf, type TimeSpan, uncovered } from './terms/time-spans.ts';
import type { Wait } from './terms/waits.ts';

/** How long a key may stay without a leader, and what that time is made of. */
interface Bound {
  length: number;
  parts: string;
}

/** A client waited through `span`, in which no fault was in force and it could have won. */
export interface FruitlessWait {
  ofKey: KeyElection;
  wait: Wait;
  span: TimeSpan;
  bound: Bound;
}

/**
 * The longest time that a waiter let pass before a request, or nothing if the history has none of its messages. A
 * silence that the server ended was no choice of the waiter's, and one that never ended excuses nothing.
 */
function longestSilence(waits: readonly Wait[], ofKey: KeyElection, { disturbances }: Election): number | undefined {
  let longest: number | undefined;
  for (const wait of waits) {
    const messages = messagesIn(ofKey, wait.client, wait).filter(({ kind }) => kind !== 'printed');
    for (const [at, { kind, time }] of messages.entries()) {
      const silence = { from: messages[at - 1]?.time ?? time, to: time };
      if (kind !== 'sent' || lengthOf(silence) <= (longest ?? -1)) continue;
      longest = Math.max(longest ?? 0, undisturbedTime(wait.client, silence, disturbances));
    }
  }
  return longest;
}

const longestKnown = (lengths: readonly (number | undefined)[]): number | undefined =>
  lengths.reduce((a, b) => (a === undefined || b === undefined ? (a ?? b) : Math.max(a, b)), undefined);

function boundOf(lease: number, recovery: number, silence: number | undefined, afterFailover: boolean): Bound {
  if (silence === undefined) return { length: lease + recovery, parts: 'a lease plus the recovery time' };
  const andSilence = `plus the longest silence between a waiter's requests, which was ${duration(silence)}`;
  return afterFailover
    ? { length: lease + Math.max(lease, recovery) + silence, parts: `a lease and the recovery time, ${andSilence}` }
    : { length: 2 * lease + silence, parts: `two leases, ${andSilence}` };
}

/**
 * The times in which a waiter cannot be expected to win: until its first request, and from a fault of its link until
 * that carries bytes again. If it never does, TCP's back-off may take as long as the fault did.
 */
function unreachableTimes(wait: Wait, ofKey: KeyElection): TimeSpan[] {
  const messages = messagesIn(ofKey, wait.client, wait).filter(({ kind }) => kind !== 'printed');
  if (!ofKey.messages.has(wait.client)) return [];
  const faults = faultsOn(ofKey, wait.client, wait).filter(({ kind }) => kind === 'link');
  return [
    { from: wait.from, to: messages.at(0)?.time ?? wait.from },
    ...faults.map((fault) => ({
      from: fault.to,
      to: messages.find(({ time }) => time >= fault.to)?.time ?? fault.to + lengthOf(fault),
    })),
  ];
}

/** The waits that lasted for the whole bound, outside faults and the times in which the key was `busy`. */
export function fruitlessWaits(
  election: Election,
  recovery: number,
  busy: (wait: Wait, ofKey: KeyElection) => TimeSpan[],
): FruitlessWait[] {
  const { keys, disturbances, lease } = election;
  const silences = new Map<KeyElection, number | undefined>();
  const silenceOn = (ofKey: KeyElection) =>
    slot(silences, ofKey, () => longestSilence(ofKey.waits.all, ofKey, election));
  const usualSilence = longestKnown(sampleKeys(keys).map(silenceOn));
  return keys.flatMap((ofKey) => {
    const found = new Map<number, FruitlessWait>();
    for (const wait of ofKey.waits.all.filter((one) => lengthOf(one) >= lease)) {
      const silence = longestKnown([usualSilence, silenceOn(ofKey)]);
      const excused = [
        ...busy(wait, ofKey),
        // Another client that has crashed renews nothing, so its lease runs out meanwhile.
        ...ofKey.faults.touching(wait).filter((fault) => fault.kind !== 'crash' || touches(fault, wait.client)),
        ...disturbances.missedPauses.filter((pause) => ofKey.clients.some((client) => touches(pause, client))),
        ...unreachableTimes(wait, ofKey),
        ...timesWithoutAllCopies(wait, ofKey),
      ];
      for (const span of uncovered(wait, excused)) {
        const lately = disturbances.faults([wait.client], { from: span.from - lease - recovery, to: span.to });
        const bound = boundOf(
          lease,
          recovery,
          silence,
          lately.some(({ kind }) => kind === 'servers'),
        );
        const starting = startingTime(span, ofKey);
        if (starting > 0)
          Object.assign(bound, {
            length: bound.length + starting,
            parts: `${bound.parts}, plus ${duration(starting)} for starting`,
          });
        if (lengthOf(span) < bound.length) continue;
        // Several clients may have waited through the same time.
        slot(found, span.to, () => ({ ofKey, wait, span, bound }));
      }
    }
    return [...found.values()];
  });
}

export const misbehaviourOf = ({ ofKey, wait, span, bound }: FruitlessWait) => ({
  ofKey,
  ...span,
  time: span.from + bound.length,
  clients: [wait.client],
  // A sound lock gives back a grant that came late, so delays that go on can keep it from ever winning.
  excess: Math.min(lengthOf(span) - bound.length, stalledShare * lengthOf(span)),
});

/**
 * Broken when a client waits for the whole bound while no fault is in force and nobody leads. That also catches a
 * waiter that never wins at the end, because its rivals leave once they have won.
 */
export function judgeRecovers(election: Election, ledger: ElectionLedger): Breach[] {
  const { keys, recovery } = election;
  if (recovery === undefined) {
    ledger.unproven('recovers', 'untested', noRecoveryTime);
    return [];
  }
  for (const ofKey of keys) {
    const waitedOut = (wait: Wait) =>
      wait.last.outcome === 'ok' && termsDuring(ofKey, wait).some(({ call }) => call !== wait.last.call);
    if (ofKey.waits.all.some(waitedOut)) ledger.exercised('recovers');
  }
  return fruitlessWaits(election, recovery, (wait, { held }) => held.touching(wait).map(heldTime)).map(breachOf);
}

function breachOf(fruitless: FruitlessWait): Breach {
  const { ofKey, wait, span } = fruitless;
  const healedAt = ofKey.faults.all.reduce((latest, { to }) => Math.max(latest, to), wait.from);
  const neverWon = wait.last.outcome !== 'ok' && span.to >= Math.min(wait.to, ofKey.end);
  const passedOver = ofKey.held.touching(wait).some(({ returnedAt }) => returnedAt > healedAt && returnedAt < span.to);
  const isStarved = neverWon && passedOver;
  return {
    guarantee: 'recovers',
    anomaly: isStarved ? 'starved-waiter' : 'no-leader',
    ...misbehaviourOf(fruitless),
    describe: () => (isStarved ? describeStarved : describeNoLeader)(fruitless, ofKey),
  };
}

function storyOf({ wait, span, bound }: FruitlessWait, { terms }: KeyElection) {
  const last = terms.findLast(({ returnedAt }) => returnedAt <= span.from);
  const time = span.from + bound.length;
  return inOrder([
    campaigned(wait.first),
    ...(last ? [won(last), ...lasted(last)] : []),
    { time, who: wait.client, text: 'was still waiting, and nobody led', operation: wait.last.call },
  ]);
}

export const allowance = ({ bound }: FruitlessWait): string =>
  `The key should pass on within ${duration(bound.length)}: ${bound.parts}.`;

function describeNoLeader(fruitless: FruitlessWait, ofKey: KeyElection): ViolationText {
  const length = duration(lengthOf(fruitless.span));
  return {
    headline: `nobody led ${keyName(ofKey.key)} for ${length}, although ${fruitless.wait.client} was waiting`,
    explanation: `No fault was in force for those ${length}, and no campaign for the key won. ${allowance(fruitless)}`,
    story: storyOf(fruitless, ofKey),
  };
}

function describeStarved(fruitless: FruitlessWait, ofKey: KeyElection): ViolationText {
  const { client } = fruitless.wait;
  return {
    headline: `${client} never won ${keyName(ofKey.key)}, although its rivals had left`,
    explanation:
      `Others won the key while ${client} waited. Then nobody led for ${duration(lengthOf(fruitless.span))} with no ` +
      `fault in force, and ${client} still did not win. ${allowance(fruitless)}`,
    story: storyOf(fruitless, ofKey),
  };
}
