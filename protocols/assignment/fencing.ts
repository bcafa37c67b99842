import { countWhile } from '../../checker/count-while.ts';
import { duration } from '../../checker/history/duration.ts';
import { judgeFencedEffects, requireRisingTokens } from '../../checker/guarantees/ownership/fenced-effects.ts';
import { Holders } from '../../checker/guarantees/ownership/grants/holders.ts';
import { judgeRisingTokens } from '../../checker/guarantees/ownership/rising-tokens.ts';
import { type Step, stepsByKey } from '../../checker/guarantees/ownership/grants/steps.ts';
import { slot } from '../../checker/slot.ts';
import { shown } from '../../checker/history/values.ts';
import type { TimedEvent } from '../runtime/judging/fields.ts';
import { inTimeOrder, storyLine } from '../runtime/judging/story.ts';
import {
  type PartitionWork,
  type AssignmentLedger,
  type AssignmentHistory,
  type RecordChange,
  changesOf,
  instancesPrefix,
  parseRecord,
  tokenOf,
} from './events.ts';

const acquireOf = (it: RecordChange): Step => ({
  ...it,
  f: 'acquire',
  key: it.partition,
  owner: it.node,
  token: tokenOf(it),
});

/** A claim is an acquire, so the checks of leases apply to its token and to the work that carries it. */
export function judgeTokens(log: AssignmentHistory, ledger: AssignmentLedger): void {
  const claims = changesOf(log).filter(({ node }) => node !== '');
  const acts = log.events.filter((event) => event.f === 'act');
  const steps = [...claims.map(acquireOf), ...acts.map((it): Step => ({ ...it, owner: it.node, token: tokenOf(it) }))];
  for (const ofPartition of stepsByKey(steps)) {
    judgeRisingTokens(ofPartition, ledger);
    judgeFencedEffects(ofPartition, [], new Holders([]), ledger);
  }

  // A claim whose answer was lost took effect all the same if a later CAS found a token that nobody else had sent.
  const byToken = new Map<string, RecordChange[]>();
  const sentWith = (partition: string, token: string) => slot(byToken, JSON.stringify([partition, token]), () => []);
  for (const claim of claims) sentWith(claim.partition, claim.token).push(claim);
  for (const claim of claims) {
    if (claim.outcome !== 'ok') continue;
    const sent = sentWith(claim.partition, parseRecord(claim.replaced).token);
    const sources = sent.filter((it) => it !== claim && it.call < claim.return);
    const found = sources.at(0);
    if (found?.outcome !== 'info' || found.call > claim.call || sources.some(({ node }) => node !== found.node))
      continue;
    const proven: RecordChange = { ...found, outcome: 'ok', return: claim.call - 0.5, returnedAt: claim.calledAt };
    judgeRisingTokens([proven, claim].map(acquireOf), ledger);
  }
  requireRisingTokens(true, ledger);
}

/**
 * Broken when an instance goes on working more than a TTL after its last acknowledged heartbeat. One late act is
 * excused: a pause can come between checking the lease and doing the work, which is why the work is fenced.
 */
export function judgeQuiet(log: AssignmentHistory, ledger: AssignmentLedger): void {
  const renewals = new Map<string, TimedEvent[]>();
  for (const event of log.events) {
    const isHeartbeat = event.f === 'write' && event.key.startsWith(instancesPrefix) && event.input !== null;
    const node = event.f === 'up' ? event.node : isHeartbeat ? event.key.slice(instancesPrefix.length) : undefined;
    if (node !== undefined && event.outcome === 'ok') slot(renewals, node, () => []).push(event);
  }
  for (const ofNode of renewals.values()) {
    ofNode.sort((a, b) => a.return - b.return);
    const lapsed = (next: TimedEvent, at: number) =>
      next.f !== 'up' && next.returnedAt - ofNode[at].returnedAt > log.ttl;
    if (ofNode.slice(1).some(lapsed)) ledger.exercised('quiet-when-cut-off');
  }

  const lateActs = new Map<TimedEvent, PartitionWork[]>();
  for (const act of log.events) {
    if (act.f !== 'act') continue;
    const ofNode = renewals.get(act.node) ?? [];
    const last = ofNode[countWhile(ofNode, (renewal) => renewal.return < act.call) - 1];
    if (last && act.calledAt > last.returnedAt + log.ttl) slot(lateActs, last, () => []).push(act);
  }
  for (const [last, acts] of lateActs) {
    const [first, final] = [acts[0], acts.at(-1)!];
    const { node } = first;
    const silence = duration(final.calledAt - last.returnedAt);
    if (acts.length === 1) {
      if (first.outcome !== 'fail') continue;
      const explanation = `${node} worked on ${shown(first.key)} ${silence} after its last heartbeat, and was fenced off.`;
      ledger.found('paused-owner-fenced', first.key, () => ({ explanation, operations: [last.call, first.call] }));
      continue;
    }
    ledger.broken('quiet-when-cut-off', 'works-without-lease', node, acts[1].calledAt, () => ({
      headline: `${node} was still working ${silence} after its last heartbeat`,
      explanation:
        `The store acknowledged no heartbeat of ${node} for longer than the TTL of ${duration(log.ttl)}, so others ` +
        `were free to take its partitions. It sent ${acts.length} more units of work all the same.`,
      story: inTimeOrder(
        storyLine({ ...last, node }, last.f === 'up' ? 'came up' : 'had a heartbeat acknowledged', last.returnedAt),
        { time: last.returnedAt + log.ttl, who: node, text: 'should have stopped: its TTL ran out' },
        ...[first, final].map((act) =>
          storyLine(act, `worked on ${shown(act.key)}${act.outcome === 'fail' ? ', and was fenced off' : ''}`),
        ),
      ),
    }));
  }
}
