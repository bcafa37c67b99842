import type { Ledger } from '../guarantee-ledger.ts';
import { duration } from '../duration.ts';
import { judgeExclusiveGrants } from '../ownership/exclusive-grants.ts';
import { grantsOfKey } from '../ownership/grants.ts';
import { Holders } from '../ownership/holders.ts';
import { isLeaseCall, stepOf, stepsByKey } from '../ownership/steps.ts';
import { timelineOf } from '../ownership/timeline.ts';
import { shown } from '../values.ts';
import { calmOf } from './calm.ts';
import { type Entry, flag, name, oneOf } from './format.ts';
import { protocolJudge } from './judge.ts';
import { lifecycle, type Log, said, slot, told } from './log.ts';
import { judgeRecovery, within } from './recovers.ts';

const onLock = { key: name, node: name };
const command = { ...onLock, command: oneOf('start', 'stop') };

const kinds = {
  ...lifecycle,
  up: { ...lifecycle.up, lock: name, pair: name, autoStart: flag },
  activate: { node: name },
  deactivate: { node: name },
  command: { ...command, accepted: flag },
  audit: command,
  acquire: onLock,
  heartbeat: onLock,
  release: onLock,
  serve: { node: name },
};

const untested = {
  'exclusive-grants': 'nobody asked for a lock while another broker certainly held it',
  'only-active-contend': 'no broker was passive while another contended',
  'stays-out-until-started': 'no active broker had its coordinator stopped while another contended',
  'serves-only-while-holding': 'no broker served',
  'commands-audited': 'no command was given',
  recovers: 'the history has no calm of four TTLs with a broker that may serve',
};

type Of<F extends keyof typeof kinds> = Entry<typeof kinds, F>;
type Check = (log: Log<typeof kinds>, ledger: Ledger<keyof typeof untested>) => void;

/** What the history has said of a running broker so far. */
interface Broker {
  up: Of<'up'>;
  role: Of<'up' | 'activate' | 'deactivate'>;
  order: Of<'up' | 'command'>;
}

const isActive = ({ role }: Broker): boolean => role.f === 'activate';
const isStarted = ({ order }: Broker): boolean => (order.f === 'up' ? order.autoStart : order.command === 'start');

function follow(brokers: Map<string, Broker>, entry: Entry<typeof kinds>): Broker | undefined {
  if (entry.f === 'up') brokers.set(entry.node, { up: entry, role: entry, order: entry });
  if (entry.f === 'down') brokers.delete(entry.node);
  const broker = brokers.get(entry.node);
  if (broker && (entry.f === 'activate' || entry.f === 'deactivate')) broker.role = entry;
  if (broker && entry.f === 'command' && entry.accepted && entry.key === broker.up.lock) broker.order = entry;
  return broker;
}

const roleBeat = ({ role }: Broker) =>
  said(role, { up: 'came up, passive', activate: 'became active', deactivate: 'became passive' }[role.f]);
const orderBeat = ({ order }: Broker) =>
  said(order, order.f === 'up' ? `came up with auto-start=${order.autoStart}` : `was told to ${order.command}`);

const exclusiveGrants: Check = ({ history }, ledger) => {
  const steps = history.operations.filter(isLeaseCall).map(stepOf);
  const timeline = timelineOf(steps);
  for (const ofKey of stepsByKey(steps)) judgeExclusiveGrants(ofKey, new Holders(grantsOfKey(ofKey, timeline)), ledger);
};

const whoContends: Check = ({ entries }, ledger) => {
  const brokers = new Map<string, Broker>();
  for (const entry of entries) {
    const broker = follow(brokers, entry);
    if ((entry.f !== 'acquire' && entry.f !== 'heartbeat') || entry.key !== broker?.up.lock) continue;
    for (const other of brokers.values()) {
      if (!isActive(other) && isStarted(other)) ledger.exercised('only-active-contend');
      if (isActive(other) && !isStarted(other)) ledger.exercised('stays-out-until-started');
    }
    const asked = said(entry, `asked for the lock${entry.outcome === 'ok' ? ', and got it' : ''}`);
    if (!isActive(broker)) {
      ledger.broken('only-active-contend', 'passive-contender', entry.node, () => ({
        headline: `${entry.node} contended for the lock while it was passive`,
        explanation: 'A passive broker cannot serve, so if it wins the lock, nobody does.',
        story: [roleBeat(broker), asked],
      }));
    }
    if (!isStarted(broker)) {
      const stopped = broker.order.f === 'command';
      ledger.broken('stays-out-until-started', stopped ? 'outlives-stop' : 'never-started', entry.node, () => ({
        headline: `${entry.node} contended for the lock ${stopped ? 'after it was stopped' : 'without being started'}`,
        explanation: 'The operator decides which data centre may serve, and this one could take the lock unasked.',
        story: [orderBeat(broker), asked],
      }));
    }
  }
};

const servesOnlyWhileHolding: Check = ({ entries, ttl }, ledger) => {
  const brokers = new Map<string, Broker>();
  const dealings = new Map<Of<'up'>, Of<'acquire' | 'heartbeat' | 'release'>[]>();
  for (const entry of entries) {
    const broker = follow(brokers, entry);
    if (!broker) continue;
    const own = slot(dealings, broker.up, () => []);
    if ((entry.f === 'acquire' || entry.f === 'heartbeat' || entry.f === 'release') && entry.key === broker.up.lock) {
      const refused = entry.f === 'heartbeat' && entry.outcome === 'fail' && entry.error === undefined;
      if (entry.outcome === 'ok' || refused || (entry.f === 'release' && entry.outcome === 'info')) own.push(entry);
    }
    if (entry.f !== 'serve') continue;
    ledger.exercised('serves-only-while-holding');
    const last = own.findLast((it) => it.f === 'release' || it.return < entry.call);
    const confirms = last?.f !== 'release' && last?.outcome === 'ok';
    if (confirms && entry.calledAt <= last.returnedAt + ttl) continue;
    const text = confirms ? `had the lock confirmed, for ${duration(ttl)}` : 'was told that it had lost the lock';
    ledger.broken('serves-only-while-holding', 'serves-without-lock', entry.node, () => ({
      headline: `${entry.node} served a client without holding the lock`,
      explanation: 'Its acceptors must close before the lock goes, or two data centres take messages at once.',
      story: told(
        orderBeat(broker),
        last && said(last, last.f === 'release' ? 'released the lock' : text),
        said(entry, 'served a client'),
      ),
    }));
  }
};

/** An accepted command needs an audit record of its own within a TTL, and one for an unknown lock must be rejected. */
const commandsAudited: Check = ({ entries, ttl, end }, ledger) => {
  const brokers = new Map<string, Broker>();
  const unclaimed = new Set(entries.filter((entry) => entry.f === 'audit'));
  for (const entry of entries) {
    const broker = follow(brokers, entry);
    if (entry.f !== 'command' || !entry.accepted) continue;
    const { node, key, command, calledAt } = entry;
    const story = [said(entry, `accepted the command to ${command} ${shown(key)}`)];
    const audit = within([...unclaimed], { from: calledAt - ttl, to: calledAt + ttl }).find(
      (it) => it.node === node && it.key === key && it.command === command,
    );
    if (broker && key !== broker.up.lock) {
      ledger.broken('commands-audited', 'unknown-name-accepted', node, () => ({
        headline: `${node} accepted a command for ${shown(key)}, which it does not have`,
        explanation: 'An operator who mistypes the name would believe that the command had taken effect.',
        story,
      }));
    } else if (audit) {
      unclaimed.delete(audit);
      ledger.exercised('commands-audited');
    } else if (calledAt + ttl <= end) {
      ledger.broken('commands-audited', 'unaudited-command', node, () => ({
        headline: `a ${command} on ${node} left no audit record`,
        explanation: 'Both commands move traffic between data centres, so each must be on record.',
        story,
      }));
    }
  }
};

/** Somebody must serve whenever a running broker has its coordinator started: a backup whose pair has no active broker must activate. */
const recovers: Check = (log, ledger) => {
  const commands = log.entries.filter((entry) => entry.f === 'command');
  const served = log.entries.filter((entry) => entry.f === 'serve');
  judgeRecovery('recovers', log, calmOf(log, commands), ledger, (stretch) => {
    const brokers = new Map<string, Broker>();
    for (const entry of log.entries) if (entry.calledAt < stretch.to) follow(brokers, entry);
    const candidates = [...brokers.values()].filter(isStarted);
    const shadowed = (backup: Broker) =>
      [...brokers.values()].some((it) => isActive(it) && it.up.pair === backup.up.pair);
    const candidate = candidates.find((broker) => isActive(broker) || !shadowed(broker));
    if (!candidate) return 'moot';
    if (within(served, stretch).length > 0) return 'met';
    return {
      anomaly: 'nobody-serves',
      key: candidate.up.lock,
      headline: 'no broker was serving',
      explanation: `${candidate.up.node} was running with its coordinator started, and could have taken the lock.`,
      story: [orderBeat(candidate), candidate.role === candidate.up ? undefined : roleBeat(candidate)],
    };
  });
};

/** Brokers in two data centres that share one lock. */
export const standbyLock = protocolJudge({
  name: 'standby-lock',
  kinds,
  calls: ['acquire', 'heartbeat', 'release'],
  untested,
  checks: [exclusiveGrants, whoContends, servesOnlyWhileHolding, commandsAudited, recovers],
});
