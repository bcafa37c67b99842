import { amount, answer, type ProtocolEvent, name, names, oneOf } from '../runtime/judging/fields.ts';
import { lifecycleEvents } from '../runtime/judging/history.ts';
import type { ProtocolCheck } from '../runtime/judging/judge.ts';

const queue = { key: name, node: name };

/** The fields of each event. README.md says what they mean. */
export const schemas = {
  ...lifecycleEvents,
  route: { key: name, node: name, queues: names },
  lookup: { key: name, node: name, queues: answer(names) },
  assign: { ...queue, topic: name, reader: name },
  revoke: { ...queue, topic: name },
  open: { ...queue, offset: amount, source: oneOf('checkpoint', 'selector') },
  consume: { ...queue, from: amount, to: amount },
  checkpoint: { ...queue, offset: amount },
  close: queue,
};

/** The guarantees, each with the reason to give when a history does not test it. */
export const untested = {
  'no-revocation-on-failure': 'no lookup failed or came back empty while its topic had queues assigned',
  'resumes-from-checkpoint': 'no queue was opened after a checkpoint',
  'one-reader': 'no queue was opened twice',
  recovers: 'the history has no stable period of four TTLs with every node running',
};

export type DiscoveryEvent<F extends keyof typeof schemas = keyof typeof schemas> = ProtocolEvent<typeof schemas, F>;
export type DiscoveryCheck = ProtocolCheck<typeof schemas, keyof typeof untested>;
