import { BadHistory } from '../../checker/history/history.ts';
import { slot } from '../../checker/slot.ts';
import { shown } from '../../checker/history/values.ts';
import { calmOf } from '../runtime/judging/calm.ts';
import { protocolJudge } from '../runtime/judging/judge.ts';
import { said } from '../runtime/judging/log.ts';
import { judgeRecovery, within } from '../runtime/judging/recovers.ts';
import { advice } from './advice.ts';
import {
  type Broker,
  type Check,
  follow,
  isActive,
  isStarted,
  kinds,
  type Of,
  orderBeat,
  roleBeat,
  untested,
} from './events.ts';
import { holding } from './holding.ts';

/** Without its `up` nothing says which lock is a broker's, and all that it does would go unjudged. */
const refuseStrangers: Check = ({ entries }) => {
  const known = new Set<string>();
  for (const { f, node, line } of entries) {
    if (f === 'up') known.add(node);
    if (!known.has(node)) throw new BadHistory(`this ${f} is by ${shown(node)}, which has no "up" before it`, line);
  }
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

/** An accepted command needs an audit record of its own within a TTL, and one for an unknown lock must be rejected. */
const commandsAudited: Check = ({ entries, ttl, end }, ledger) => {
  const brokers = new Map<string, Broker>();
  const unclaimed = new Map<string, Of<'audit'>[]>();
  const auditsOf = ({ node, key, command }: Of<'audit' | 'command'>) =>
    slot(unclaimed, JSON.stringify([node, key, command]), () => []);
  for (const entry of entries.toReversed()) if (entry.f === 'audit') auditsOf(entry).push(entry);
  for (const entry of entries) {
    const broker = follow(brokers, entry);
    if (entry.f !== 'command' || !entry.accepted) continue;
    const { node, key, command, calledAt } = entry;
    const story = [said(entry, `accepted the command to ${command} ${shown(key)}`)];
    const audits = auditsOf(entry);
    while (audits.length > 0 && audits.at(-1)!.calledAt < calledAt - ttl) audits.pop();
    if (broker && key !== broker.up.lock) {
      ledger.broken('commands-audited', 'unknown-name-accepted', node, () => ({
        headline: `${node} accepted a command for ${shown(key)}, which it does not have`,
        explanation: 'An operator who mistypes the name would believe that the command had taken effect.',
        story,
      }));
    } else if (audits.length > 0 && audits.at(-1)!.calledAt <= calledAt + ttl) {
      audits.pop();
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
  const turns = log.entries.filter(({ f }) => ['up', 'down', 'activate', 'deactivate', 'command'].includes(f));
  judgeRecovery('recovers', 'serve', log, calmOf(log, commands), ledger, (stretch) => {
    const brokers = new Map<string, Broker>();
    for (const entry of within(turns, { from: -Infinity, to: stretch.to })) follow(brokers, entry);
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
  advice,
  checks: [refuseStrangers, holding, whoContends, commandsAudited, recovers],
});
