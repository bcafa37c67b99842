import { type ProtocolEvent, name, names, oneOf } from '../runtime/judging/fields.ts';
import { lifecycleEvents } from '../runtime/judging/history.ts';
import type { ProtocolCheck } from '../runtime/judging/judge.ts';

const task = { key: name, node: name };

/** The fields of each event. README.md says what they mean. */
export const schemas = {
  ...lifecycleEvents,
  submit: { node: name, tasks: names },
  active: { node: name },
  store: { ...task, state: oneOf('DEPLOYING', 'RUNNING') },
  ask: { node: name },
  deploy: task,
  restore: task,
  status: { node: name, status: oneOf('RUNNING', 'FAILING', 'FAILED', 'FINISHED') },
  start: task,
  output: task,
};

/** The guarantees, each with the reason to give when a history does not test it. */
export const untested = {
  'runs-once': 'no task that the worker had was deployed again',
  'at-most-one-restore': 'masters did not die on both sides of the window, before and after the worker had the task',
  'no-visible-failure': 'no master took over from another',
  'job-finishes': 'the history ends before the job does',
};

export type DeployEvent<F extends keyof typeof schemas = keyof typeof schemas> = ProtocolEvent<typeof schemas, F>;
export type DeployCheck = ProtocolCheck<typeof schemas, keyof typeof untested>;
