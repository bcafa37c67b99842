import { shown } from '../../checker/history/values.ts';
import { stablePeriods, within } from '../runtime/judging/stability.ts';
import { runningBefore } from '../runtime/judging/history.ts';
import { inTimeOrder, storyLine } from '../runtime/judging/story.ts';
import { judgeRecovery, settledTtls } from '../runtime/judging/recovers.ts';
import {
  type AssignmentLedger,
  type AssignmentHistory,
  type RecordChange,
  changesOf,
  parseRecord,
  partitionsBefore,
  recordsPrefix,
  rightfulOwner,
} from './events.ts';

const claimed = (claim: RecordChange | undefined) =>
  claim && storyLine(claim, `claimed ${shown(claim.partition)}, with token ${claim.token}`, claim.returnedAt);

/** Broken when a partition leaves its rightful owner although every instance has had time to learn which instances are live. */
export function judgeEvictions(log: AssignmentHistory, ledger: AssignmentLedger): void {
  const changes = changesOf(log).filter(({ outcome }) => outcome === 'ok');
  for (const { from, to } of stablePeriods(log)) {
    const settled = { from: from + settledTtls * log.ttl, to };
    if (settled.from >= to) continue;
    const [live, partitions] = [runningBefore(log, to), partitionsBefore(log, to)];
    if (live.length > 1) ledger.exercised('no-needless-eviction');
    for (const change of within(changes, settled)) {
      const { partition, node, replaced } = change;
      const { owner } = parseRecord(replaced);
      if (owner === node || owner !== rightfulOwner(partitions.indexOf(partition), live)) continue;
      ledger.broken('no-needless-eviction', 'healthy-owner-evicted', partition, change.returnedAt, () => ({
        headline: `${owner} lost ${shown(partition)} although it was healthy`,
        explanation:
          `${shown(partition)} is in the share of ${owner} among ${live.join(', ')}, and for two TTLs no instance ` +
          'had come, gone, stalled or had a call fail. Check that every instance keeps writing its heartbeat.',
        story: inTimeOrder(
          claimed(changes.findLast((it) => it.partition === partition && it.record === replaced)),
          node === ''
            ? storyLine({ ...change, node: owner }, 'released it')
            : storyLine(change, `took it from ${owner}`),
        ),
      }));
    }
  }
}

/** Broken when, after a stable period, some partition has had no work accepted from its rightful owner. */
export function judgeRecovers(log: AssignmentHistory, ledger: AssignmentLedger): void {
  const acts = log.events.filter((event) => event.f === 'act');
  judgeRecovery('recovers', 'act', log, stablePeriods(log), ledger, (period) => {
    const [live, partitions] = [runningBefore(log, period.to), partitionsBefore(log, period.to)];
    if (live.length === 0 || partitions.length === 0) return 'nothing-to-do';
    const recent = within(acts, period);
    const index = partitions.findIndex(
      (partition, at) =>
        !recent.some((act) => act.key === partition && act.outcome === 'ok' && act.node === rightfulOwner(at, live)),
    );
    if (index < 0) return 'met';

    const [partition, owner] = [partitions[index], rightfulOwner(index, live)];
    const claim = changesOf(log).findLast(
      (it) => it.partition === partition && it.node !== '' && it.outcome === 'ok' && it.calledAt < period.to,
    );
    const fenced = recent.findLast((act) => act.key === partition && act.node === owner);
    const refused = log.events.find(
      (it) =>
        it.f === 'cas' &&
        it.key === recordsPrefix + partition &&
        it.call > (claim?.call ?? -1) &&
        it.outcome === 'fail' &&
        it.error !== 'mismatch',
    );
    const instead = fenced
      ? 'Its work was refused, because a higher token had been seen.'
      : claim && claim.node !== owner
        ? `The last claim is that of ${claim.node}.`
        : 'It did no work on it.';
    return {
      anomaly: fenced ? 'owner-fenced' : 'stranded-partition',
      key: partition,
      headline: `${shown(partition)} was not served by its rightful owner ${owner}`,
      explanation: `Among ${live.join(', ')}, ${shown(partition)} is in the share of ${owner}. ${instead}`,
      story: [
        claimed(claim),
        refused &&
          storyLine({ ...refused, node: '' }, `the store refused ${shown(refused.input)}: ${shown(refused.error)}`),
        fenced && storyLine(fenced, `was fenced off, with token ${fenced.token}`),
      ],
    };
  });
}
