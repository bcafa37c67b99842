import { amount, type ProtocolEvent, flag, name, oneOf, optional } from '../runtime/judging/fields.ts';
import { lifecycleEvents } from '../runtime/judging/history.ts';
import type { ProtocolCheck } from '../runtime/judging/judge.ts';
import { storyLine } from '../runtime/judging/story.ts';

const onLock = { key: name, node: name };
const lease = { ...onLock, owner: name };
const command = { ...onLock, command: oneOf('start', 'stop') };

/** The fields of each event. README.md says what they mean. */
export const schemas = {
  ...lifecycleEvents,
  up: { ...lifecycleEvents.up, lock: name, pair: name, autoStart: flag },
  activate: { node: name },
  deactivate: { node: name },
  command: { ...command, accepted: flag },
  audit: command,
  acquire: { ...lease, ttlMs: optional(amount) },
  heartbeat: { ...lease, ttlMs: optional(amount) },
  release: lease,
  serve: { node: name },
};

/** The guarantees, each with the reason to give when a history does not test it. */
export const untested = {
  'exclusive-grants': 'nobody asked for a lock while another broker certainly held it',
  'only-active-contend': 'no broker was passive while another contended',
  'stays-out-until-started': 'no active broker had its coordinator stopped while another contended',
  'serves-only-while-holding': 'no broker served',
  'commands-audited': 'no command was given',
  recovers: 'the history has no stable period of four TTLs with a broker that may serve',
};

export type BrokerEvent<F extends keyof typeof schemas = keyof typeof schemas> = ProtocolEvent<typeof schemas, F>;
export type BrokerCheck = ProtocolCheck<typeof schemas, keyof typeof untested>;

/** The latest events that set a running broker's state. */
export interface BrokerState {
  up: BrokerEvent<'up'>;
  role: BrokerEvent<'up' | 'activate' | 'deactivate'>;
  lastCommand: BrokerEvent<'up' | 'command'>;
}

export const isActive = ({ role }: BrokerState): boolean => role.f === 'activate';
export const isStarted = ({ lastCommand }: BrokerState): boolean =>
  lastCommand.f === 'up' ? lastCommand.autoStart : lastCommand.command === 'start';

export function trackBrokers(brokers: Map<string, BrokerState>, event: BrokerEvent): BrokerState | undefined {
  if (event.f === 'up') brokers.set(event.node, { up: event, role: event, lastCommand: event });
  if (event.f === 'down') brokers.delete(event.node);
  const broker = brokers.get(event.node);
  if (broker && (event.f === 'activate' || event.f === 'deactivate')) broker.role = event;
  if (broker && event.f === 'command' && event.accepted && event.key === broker.up.lock) broker.lastCommand = event;
  return broker;
}

export const roleLine = ({ role }: BrokerState) =>
  storyLine(role, { up: 'came up, passive', activate: 'became active', deactivate: 'became passive' }[role.f]);
export const commandLine = ({ lastCommand }: BrokerState) =>
  storyLine(
    lastCommand,
    lastCommand.f === 'up' ? `came up with auto-start=${lastCommand.autoStart}` : `was told to ${lastCommand.command}`,
  );
