import { drawGrants } from '../../checker/guarantees/ownership/drawing.ts';
import { BadHistory } from '../../checker/history/history.ts';
import { slot } from '../../checker/slot.ts';
import { shown } from '../../checker/history/values.ts';
import { stablePeriods, within } from '../runtime/judging/stability.ts';
import { protocolJudge } from '../runtime/judging/judge.ts';
import { storyLine } from '../runtime/judging/story.ts';
import { judgeRecovery } from '../runtime/judging/recovers.ts';
import { advice } from './advice.ts';
import {
  type BrokerState,
  type BrokerCheck,
  trackBrokers,
  isActive,
  isStarted,
  schemas,
  type BrokerEvent,
  commandLine,
  roleLine,
  untested,
} from './events.ts';
import { servesOnlyWhileHolding } from './holding.ts';

/** Only a broker's `up` says which lock it uses. Without one, nothing that the broker does could be judged. */
const requireUpFirst: BrokerCheck = ({ events }) => {
  const known = new Set<string>();
  for (const { f, node, line } of events) {
    if (f === 'up') known.add(node);
    if (!known.has(node)) throw new BadHistory(`this ${f} is by ${shown(node)}, which has no "up" before it`, line);
  }
};

const whoContends: BrokerCheck = ({ events }, ledger) => {
  const brokers = new Map<string, BrokerState>();
  for (const event of events) {
    const broker = trackBrokers(brokers, event);
    if ((event.f !== 'acquire' && event.f !== 'heartbeat') || event.key !== broker?.up.lock) continue;
    for (const other of brokers.values()) {
      if (!isActive(other) && isStarted(other)) ledger.exercised('only-active-contend');
      if (isActive(other) && !isStarted(other)) ledger.exercised('stays-out-until-started');
    }
    const asked = storyLine(event, `asked for the lock${event.outcome === 'ok' ? ', and got it' : ''}`);
    if (!isActive(broker)) {
      ledger.broken('only-active-contend', 'passive-contender', event.node, event.calledAt, () => ({
        headline: `${event.node} contended for the lock while it was passive`,
        explanation: 'A passive broker cannot serve, so if it wins the lock, nobody does.',
        story: [roleLine(broker), asked],
      }));
    }
    if (!isStarted(broker)) {
      const stopped = broker.lastCommand.f === 'command';
      ledger.broken(
        'stays-out-until-started',
        stopped ? 'outlives-stop' : 'never-started',
        event.node,
        event.calledAt,
        () => ({
          headline: `${event.node} contended for the lock ${stopped ? 'after it was stopped' : 'without being started'}`,
          explanation: 'The operator decides which data centre may serve, and this one could take the lock unasked.',
          story: [commandLine(broker), asked],
        }),
      );
    }
  }
};

/** An accepted command needs an audit record of its own within a TTL, and one for an unknown lock must be rejected. */
const commandsAudited: BrokerCheck = ({ events, ttl, end }, ledger) => {
  const brokers = new Map<string, BrokerState>();
  const unclaimed = new Map<string, BrokerEvent<'audit'>[]>();
  const auditsOf = ({ node, key, command }: BrokerEvent<'audit' | 'command'>) =>
    slot(unclaimed, JSON.stringify([node, key, command]), () => []);
  for (const event of events.toReversed()) if (event.f === 'audit') auditsOf(event).push(event);
  for (const event of events) {
    const broker = trackBrokers(brokers, event);
    if (event.f !== 'command' || !event.accepted) continue;
    const { node, key, command, calledAt } = event;
    const story = [storyLine(event, `accepted the command to ${command} ${shown(key)}`)];
    const audits = auditsOf(event);
    while (audits.length > 0 && audits.at(-1)!.calledAt < calledAt - ttl) audits.pop();
    if (broker && key !== broker.up.lock) {
      ledger.broken('commands-audited', 'unknown-name-accepted', node, calledAt, () => ({
        headline: `${node} accepted a command for ${shown(key)}, which it does not have`,
        explanation: 'An operator who mistypes the name would believe that the command had taken effect.',
        story,
      }));
    } else if (audits.length > 0 && audits.at(-1)!.calledAt <= calledAt + ttl) {
      audits.pop();
      ledger.exercised('commands-audited');
    } else if (calledAt + ttl <= end) {
      ledger.broken('commands-audited', 'unaudited-command', node, calledAt + ttl, () => ({
        headline: `a ${command} on ${node} left no audit record`,
        explanation: 'Both commands move traffic between data centres, so each must be on record.',
        story,
      }));
    }
  }
};

/**
 * Some broker must serve whenever a running broker has its coordinator started. That includes a backup, which must
 * become active if its pair has no active broker.
 */
const recovers: BrokerCheck = (log, ledger) => {
  const commands = log.events.filter((event) => event.f === 'command');
  const served = log.events.filter((event) => event.f === 'serve');
  const stateChanges = log.events.filter(({ f }) => ['up', 'down', 'activate', 'deactivate', 'command'].includes(f));
  judgeRecovery('recovers', 'serve', log, stablePeriods(log, commands), ledger, (period) => {
    const brokers = new Map<string, BrokerState>();
    for (const event of within(stateChanges, { from: -Infinity, to: period.to })) trackBrokers(brokers, event);
    const candidates = [...brokers.values()].filter(isStarted);
    const hasActivePartner = (backup: BrokerState) =>
      [...brokers.values()].some((it) => isActive(it) && it.up.pair === backup.up.pair);
    const candidate = candidates.find((broker) => isActive(broker) || !hasActivePartner(broker));
    if (!candidate) return 'nothing-to-do';
    if (within(served, period).length > 0) return 'met';
    return {
      anomaly: 'nobody-serves',
      key: candidate.up.lock,
      headline: 'no broker was serving',
      explanation: `${candidate.up.node} was running with its coordinator started, and could have taken the lock.`,
      story: [commandLine(candidate), candidate.role === candidate.up ? undefined : roleLine(candidate)],
    };
  });
};

/** Brokers in two data centres that share one lock. */
export const standbyLock = protocolJudge({
  name: 'standby-lock',
  schemas,
  calls: ['acquire', 'heartbeat', 'release'],
  untested,
  advice,
  terms: drawGrants,
  checks: [requireUpFirst, servesOnlyWhileHolding, whoContends, commandsAudited, recovers],
});
