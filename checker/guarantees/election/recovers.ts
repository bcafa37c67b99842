import { duration } from '../../history/duration.ts';
import type { ViolationText } from '../ledger.ts';
import { lengthOf, type TimeSpan, uncovered } from './terms/time-spans.ts';
import { againstStalls, type ElectionLedger, noRecoveryTime } from './guarantees.ts';
import { campaigned, inOrder, keyName, lasted, won } from './story.ts';
import type { Election, KeyElection } from './terms/terms.ts';
import { leaderless, termsDuring, type Wait } from './terms/waits.ts';

/** A client waited through `span`, in which no fault was in force and nobody led. */
interface FruitlessWait {
  wait: Wait;
  span: TimeSpan;
  bound: number;
}

/**
 * Broken when a client waits for the whole bound while no fault is in force and nobody leads. That also catches a
 * waiter that never wins in the final round, because its rivals leave once they have won.
 */
export function judgeRecovers(
  ofKey: KeyElection,
  waits: readonly Wait[],
  { disturbances, recovery, lease, end }: Election,
  ledger: ElectionLedger,
): void {
  if (recovery === undefined) return ledger.unproven('recovers', 'untested', noRecoveryTime);
  const { key, held } = ofKey;
  const waitedOut = (wait: Wait) =>
    wait.last.outcome === 'ok' && termsDuring(ofKey, wait).some(({ call }) => call !== wait.last.call);
  if (waits.some(waitedOut)) ledger.exercised('recovers');

  const bound = lease + recovery;
  const { faults } = disturbances;
  const healedAt = faults.all.reduce((latest, { to }) => Math.max(latest, to), -Infinity);
  const told = new Set<number>();
  for (const wait of waits.filter((one) => lengthOf(one) >= bound)) {
    const gaps = leaderless(ofKey, wait).flatMap((gap) => uncovered(gap, faults.touching(gap)));
    const span = gaps.find((gap) => lengthOf(gap) - disturbances.stalledTime([wait.client], gap) >= bound);
    if (!span && wait.last.outcome !== 'ok' && gaps.some((gap) => lengthOf(gap) >= bound)) {
      const reason = `${wait.client} waited in vain, but stalls took up too much of that time; ${againstStalls}`;
      ledger.unproven('recovers', 'inconclusive', reason);
    }
    if (!span || told.has(span.from)) continue;
    told.add(span.from);
    const neverWon = wait.last.outcome !== 'ok' && span.to >= Math.min(wait.to, end);
    const passedOver = held
      .touching(wait)
      .some(({ returnedAt }) => returnedAt > Math.max(wait.from, healedAt) && returnedAt < span.to);
    if (neverWon && passedOver) {
      ledger.broken('recovers', 'starved-waiter', key, span.from + bound, () =>
        describeStarved({ wait, span, bound }, ofKey),
      );
    } else
      ledger.broken('recovers', 'no-leader', key, span.from + bound, () =>
        describeNoLeader({ wait, span, bound }, ofKey),
      );
  }
}

function storyOf({ wait, span, bound }: FruitlessWait, { terms }: KeyElection) {
  const last = terms.findLast(({ returnedAt }) => returnedAt <= span.from);
  return inOrder([
    campaigned(wait.first),
    ...(last ? [won(last), ...lasted(last)] : []),
    { time: span.from + bound, who: wait.client, text: 'was still waiting, and nobody led', operation: wait.last.call },
  ]);
}

const allowance = ({ bound }: FruitlessWait): string =>
  `The key should pass on within ${duration(bound)}: the TTL plus the recovery time.`;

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
