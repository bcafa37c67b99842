import type { Ledger } from '../../checker/guarantees/ledger.ts';
import { BadHistory, type Value } from '../../checker/history/history.ts';
import { parseToken, type TokenParts } from '../../checker/guarantees/ownership/grants/token.ts';
import { slot } from '../../checker/slot.ts';
import { isPair, shown } from '../../checker/history/values.ts';
import { type ProtocolEvent, name, names, optional, type TimedEvent } from '../runtime/judging/fields.ts';
import { lifecycleEvents, type ProtocolHistory } from '../runtime/judging/history.ts';

export const instancesPrefix = '/em/instances/';
export const recordsPrefix = '/em/assignments/';

/** The fields of each event. README.md says what they mean. */
export const schemas = {
  ...lifecycleEvents,
  up: { ...lifecycleEvents.up, partitions: names },
  write: { key: name },
  cas: { key: name },
  act: { key: name, node: name, token: name },
  deliver: { key: name, node: name, messageKey: name, subscriber: name, via: optional(name) },
  refuse: { key: name, node: name },
};

/** The guarantees, each with the reason to give when a history does not test it. */
export const untested = {
  'rising-tokens': 'no partition was claimed twice',
  'fenced-effects': 'no instance worked on a partition after its successor had',
  'no-needless-eviction': 'two instances never ran through a stable period of two TTLs',
  'quiet-when-cut-off': 'no instance went a TTL without an acknowledged heartbeat',
  recovers: 'the history has no stable period of four TTLs',
  'sticky-delivery': 'no message was delivered',
};

export type AssignmentHistory = ProtocolHistory<typeof schemas>;
export type AssignmentLedger = Ledger<keyof typeof untested>;
export type PartitionWork = ProtocolEvent<typeof schemas, 'act'>;

/** `<token>|<owner>`. A tombstone has no owner, and perhaps no token. */
export function parseRecord(text: Value): { token: string; owner: string } {
  const [, token = '', owner = ''] = (typeof text === 'string' && /^([^|]*)\|(.*)$/s.exec(text)) || [];
  return { token, owner };
}

/** A write to a partition's record that did not fail: a claim, or a release if `node` is empty. */
export interface RecordChange extends TimedEvent {
  partition: string;
  node: string;
  token: string;
  record: Value;
  /** What a CAS expected, or what a write certainly overwrote. */
  replaced: Value;
}

export function changesOf({ events }: AssignmentHistory): RecordChange[] {
  const changes: RecordChange[] = [];
  for (const event of events) {
    if ((event.f !== 'write' && event.f !== 'cas') || !event.key.startsWith(recordsPrefix)) continue;
    if (event.outcome === 'fail') continue;
    const [replaced, record] = event.f === 'cas' && isPair(event.input) ? event.input : [null, event.input];
    const { token, owner } = parseRecord(record);
    changes.push({ ...event, partition: event.key.slice(recordsPrefix.length), node: owner, token, record, replaced });
  }
  inferOverwritten(changes);
  return changes;
}

/** A write replaced the change before it, if both were acknowledged and no other change overlaps either. */
function inferOverwritten(changes: readonly RecordChange[]): void {
  const partitions = new Map<string, RecordChange[]>();
  for (const change of changes) slot(partitions, change.partition, () => []).push(change);
  for (const ofPartition of partitions.values()) {
    let settled = -1;
    let previous: RecordChange | undefined;
    for (const [at, change] of ofPartition.entries()) {
      const end = change.outcome === 'ok' ? change.return : Infinity;
      const alone = settled < change.call && end < (ofPartition.at(at + 1)?.call ?? Infinity);
      if (alone && previous && change.f === 'write') change.replaced = previous.record;
      [settled, previous] = [Math.max(settled, end), alone ? change : undefined];
    }
  }
}

export function tokenOf({ token, line }: PartitionWork | RecordChange): TokenParts {
  const parts = parseToken(token);
  if (!parts) throw new BadHistory(`the token ${shown(token)} is neither an integer nor "epoch:counter"`, line);
  return parts;
}

/** The live instances, sorted, share the partitions by index. */
export const rightfulOwner = (index: number, live: readonly string[]): string => live[index % live.length];

/** The partitions in the order in which they are shared, as the last instance to come up before a time knew them. */
export function partitionsBefore({ events }: AssignmentHistory, time: number): string[] {
  const up = events.findLast((event) => event.f === 'up' && event.calledAt < time);
  return up?.f === 'up' ? up.partitions : [];
}
