import { amount, amounts, answer, type ProtocolEvent, name, names } from '../runtime/judging/fields.ts';
import { lifecycleEvents } from '../runtime/judging/history.ts';
import type { ProtocolCheck } from '../runtime/judging/judge.ts';

const inView = { node: name, view: amount };

/** The fields of each event. README.md says what they mean. */
export const schemas = {
  ...lifecycleEvents,
  changing: { ...inView, members: names },
  cancel: { node: name },
  callback: { ...inView, seen: amounts },
  work: inView,
  commit: { ...inView, revision: answer(amount) },
};

/** The guarantees, each with the reason to give when a history does not test it. */
export const untested = {
  'one-view-at-a-time': 'no member called back for a view after work in an older one',
  'sees-prior-writes': "no member called back after another's write in an older view",
  'no-stale-callback': 'no pending sync was discarded',
  recovers: 'the history has no stable period of four TTLs',
};

export type ViewEvent<F extends keyof typeof schemas = keyof typeof schemas> = ProtocolEvent<typeof schemas, F>;
export type ViewCheck = ProtocolCheck<typeof schemas, keyof typeof untested>;
