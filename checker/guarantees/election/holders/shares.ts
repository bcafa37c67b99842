import { duration } from '../../../history/duration.ts';
import type { ViolationText } from '../../ledger.ts';
import type { Breach, ElectionLedger } from '../guarantees.ts';
import { noRecoveryTime } from '../guarantees.ts';
import { allowance, type FruitlessWait, fruitlessWaits, misbehaviourOf } from '../recovers.ts';
import { campaigned, inOrder, keyName, lasted, won } from '../story.ts';
import { type Election, heldTime, type KeyElection, termsDuring } from '../terms/terms.ts';
import { lengthOf, type TimeSpan } from '../terms/time-spans.ts';
import type { Wait } from '../terms/waits.ts';
import { conflicts } from './coexist.ts';
import { holdingsOf, timesWithoutRoom } from './holdings.ts';

/** The times in which a waiter had to wait: for the holders or, as a reader, behind a writer that may be in the queue. */
function busyTimes(wait: Wait, ofKey: KeyElection, { permits, disturbances }: Election): TimeSpan[] {
  // A lock need not let readers in beside a writer that has downgraded, so each term keeps its first mode here.
  const holders = ofKey.held.touching(wait).map((term) => ({ ...heldTime(term), mode: term.mode }));
  const { mode } = wait.first;
  const full = timesWithoutRoom({ ...wait, mode }, holders, permits);
  if (mode !== 'read') return full;
  // A writer's campaign may ignore its cancellation, and stay in the queue.
  const queued = ofKey.campaigns
    .filter((campaign) => campaign.mode === 'write' && campaign.cancel)
    .map((campaign) => ({
      from: campaign.calledAt,
      to: Math.min(campaign.returnedAt, disturbances.crashOf(campaign)),
    }));
  return [...full, ...queued, ...ofKey.waits.touching(wait).filter(({ first }) => first.mode === 'write')];
}

/** Whether all the permits were certainly held at once, or two readers were. */
function wasShared({ terms }: KeyElection, permits: number): boolean {
  const sharers = terms
    .flatMap((term) => holdingsOf(term, term.unexcused))
    .flatMap(({ from, to, mode }) => (mode === 'write' ? [] : { from, to }));
  return !conflicts(sharers, Math.max(1, permits - 1)).next().done;
}

/** Broken when a client waits for the whole bound while no fault is in force and there is room for it. */
export function judgeShares(election: Election, ledger: ElectionLedger): Breach[] {
  const { keys, permits, recovery, limit } = election;
  if (limit === 'one-leader') return [];
  if (recovery === undefined) {
    ledger.unproven('shares', 'untested', noRecoveryTime);
    return [];
  }
  if (keys.some((ofKey) => wasShared(ofKey, permits))) ledger.exercised('shares');
  return fruitlessWaits(election, recovery, (wait, ofKey) => busyTimes(wait, ofKey, election)).map((fruitless) => ({
    guarantee: 'shares',
    anomaly: 'kept-waiting',
    ...misbehaviourOf(fruitless),
    describe: () => describeKeptWaiting(fruitless, permits),
  }));
}

function describeKeptWaiting(fruitless: FruitlessWait, permits: number): ViolationText {
  const { ofKey, wait, span, bound } = fruitless;
  const { client, first, last } = wait;
  const length = duration(lengthOf(span));
  const time = span.from + bound.length;
  const room = {
    read: 'no writer held it or waited for it',
    write: 'nobody held it',
    permit: `fewer than ${permits} clients held it`,
  }[first.mode ?? 'permit'];
  const holders = termsDuring(ofKey, { from: time, to: time });
  const gone = ofKey.terms.filter(({ endedAt }) => endedAt <= span.from).sort((a, b) => a.endedAt - b.endedAt);
  return {
    headline: `${client} waited for ${keyName(ofKey.key)} for ${length}, although ${room}`,
    explanation: `No fault was in force for those ${length}, and there was room for ${client}. ${allowance(fruitless)}`,
    story: inOrder([
      ...holders.map(won),
      ...gone.slice(-1).flatMap((term) => [won(term), ...lasted(term)]),
      campaigned(first),
      { time, who: client, text: `was still waiting, and ${room}`, operation: last.call },
    ]),
  };
}
