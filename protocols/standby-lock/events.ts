import type { Ledger } from '../../checker/guarantees/ledger.ts';
import { amount, type Entry, flag, name, oneOf, optional } from '../runtime/judging/format.ts';
import { lifecycle, type Log, said } from '../runtime/judging/log.ts';

const onLock = { key: name, node: name };
const lease = { ...onLock, owner: name };
const command = { ...onLock, command: oneOf('start', 'stop') };

export const kinds = {
  ...lifecycle,
  up: { ...lifecycle.up, lock: name, pair: name, autoStart: flag },
  activate: { node: name },
  deactivate: { node: name },
  command: { ...command, accepted: flag },
  audit: command,
  acquire: { ...lease, ttlMs: optional(amount) },
  heartbeat: { ...lease, ttlMs: optional(amount) },
  release: lease,
  serve: { node: name },
};

export const untested = {
  'exclusive-grants': 'nobody asked for a lock while another broker certainly held it',
  'only-active-contend': 'no broker was passive while another contended',
  'stays-out-until-started': 'no active broker had its coordinator stopped while another contended',
  'serves-only-while-holding': 'no broker served',
  'commands-audited': 'no command was given',
  recovers: 'the history has no calm of four TTLs with a broker that may serve',
};

export type Of<F extends keyof typeof kinds> = Entry<typeof kinds, F>;
export type Check = (log: Log<typeof kinds>, ledger: Ledger<keyof typeof untested>) => void;

/** What the history has said of a running broker so far. */
export interface Broker {
  up: Of<'up'>;
  role: Of<'up' | 'activate' | 'deactivate'>;
  order: Of<'up' | 'command'>;
}

export const isActive = ({ role }: Broker): boolean => role.f === 'activate';
export const isStarted = ({ order }: Broker): boolean =>
  order.f === 'up' ? order.autoStart : order.command === 'start';

export function follow(brokers: Map<string, Broker>, entry: Entry<typeof kinds>): Broker | undefined {
  if (entry.f === 'up') brokers.set(entry.node, { up: entry, role: entry, order: entry });
  if (entry.f === 'down') brokers.delete(entry.node);
  const broker = brokers.get(entry.node);
  if (broker && (entry.f === 'activate' || entry.f === 'deactivate')) broker.role = entry;
  if (broker && entry.f === 'command' && entry.accepted && entry.key === broker.up.lock) broker.order = entry;
  return broker;
}

export const roleBeat = ({ role }: Broker) =>
  said(role, { up: 'came up, passive', activate: 'became active', deactivate: 'became passive' }[role.f]);
export const orderBeat = ({ order }: Broker) =>
  said(order, order.f === 'up' ? `came up with auto-start=${order.autoStart}` : `was told to ${order.command}`);
