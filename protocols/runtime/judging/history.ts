import { BadHistory, type History } from '../../../checker/history/history.ts';
import { shown } from '../../../checker/history/values.ts';
import { amount, type ProtocolEvent, readEvent, type EventSchemas, name, type TimedEvent } from './fields.ts';

/** The events of every protocol. */
export const lifecycleEvents = {
  up: { node: name, ttlMs: amount },
  down: { node: name },
  /** The node fell behind its own schedule, over the last `ms`. */
  stall: { node: name, ms: amount },
};

const storeCalls = ['read', 'write', 'cas', 'scan', 'acquire', 'heartbeat', 'release'];

/** The operations that a protocol adds to the store's. One that is not among `calls` counts only if it is `ok`. */
export interface ProtocolVocabulary<Schemas extends EventSchemas> {
  schemas: Schemas;
  calls: readonly (keyof Schemas)[];
}

/** A protocol's history, validated. */
export interface ProtocolHistory<Schemas extends EventSchemas = typeof lifecycleEvents> {
  history: History;
  /** The protocol's operations, in the order of their calls. */
  events: ProtocolEvent<Schemas>[];
  /** Every `up`, `down` and `stall`. */
  lifecycle: ProtocolEvent<typeof lifecycleEvents>[];
  /** Every call, whether to the store or within the protocol. */
  calls: TimedEvent[];
  /** The longest TTL in any `up`, in nanoseconds. */
  ttl: number;
  /** The time of the last event. */
  end: number;
}

/** Throws `BadHistory` at an operation that the protocol does not know, or that lacks a field. */
export function readProtocolHistory<Schemas extends EventSchemas>(
  model: string,
  vocabulary: ProtocolVocabulary<Schemas>,
  history: History,
): ProtocolHistory<Schemas> {
  const log: ProtocolHistory<Schemas> = { history, events: [], lifecycle: [], calls: [], ttl: 0, end: 0 };
  let latest = -Infinity;
  for (const operation of history.operations) {
    const { f, line, outcome } = operation;
    const own = Object.hasOwn(vocabulary.schemas, f);
    const isCall = own ? vocabulary.calls.includes(f) : storeCalls.includes(f);
    if (!own && !isCall) {
      const known = [...new Set([...Object.keys(vocabulary.schemas), ...storeCalls])].join(', ');
      throw new BadHistory(`the model ${model} knows ${known}, but not ${shown(f)}`, line);
    }
    const event = readEvent(operation, own ? vocabulary.schemas[f] : {});
    if (event.calledAt < latest || event.returnedAt < event.calledAt) {
      throw new BadHistory('"time" goes back at this call or its return; put events in order on one clock', line);
    }
    latest = event.calledAt;
    log.end = Math.max(log.end, event.return < Infinity ? event.returnedAt : latest);
    if (isCall) log.calls.push(event);
    else if (outcome !== 'ok') continue;
    if (own) log.events.push(event as ProtocolEvent<Schemas>);
    if (Object.hasOwn(lifecycleEvents, f)) log.lifecycle.push(event as ProtocolEvent<typeof lifecycleEvents>);
  }
  for (const event of log.lifecycle) if (event.f === 'up') log.ttl = Math.max(log.ttl, event.ttlMs * 1e6);
  if (log.ttl === 0 && history.operations.length > 0) {
    const example = '{"node": "a", "ttlMs": 15000}';
    throw new BadHistory(`the model ${model} needs an "up" for each node, with a value like ${example}`);
  }
  return log;
}

/** The nodes that were up just before a time, sorted. An event at exactly that time is not counted. */
export function runningBefore({ lifecycle }: Pick<ProtocolHistory, 'lifecycle'>, time: number): string[] {
  const running = new Set<string>();
  for (const { f, node, calledAt } of lifecycle) {
    if (calledAt >= time) break;
    if (f === 'up') running.add(node);
    if (f === 'down') running.delete(node);
  }
  return [...running].sort();
}
