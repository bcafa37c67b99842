import { duration } from '../../checker/history/duration.ts';
import { judgeExclusiveGrants } from '../../checker/guarantees/ownership/exclusive-grants.ts';
import { grantsOfKey, leaseEnd } from '../../checker/guarantees/ownership/grants/grants.ts';
import { Holders } from '../../checker/guarantees/ownership/grants/holders.ts';
import { isLeaseCall, stepOf, stepsByKey } from '../../checker/guarantees/ownership/grants/steps.ts';
import { timelineOf } from '../../checker/guarantees/ownership/grants/timeline.ts';
import { slot } from '../../checker/slot.ts';
import { name } from '../runtime/judging/fields.ts';
import { inTimeOrder, storyLine } from '../runtime/judging/story.ts';
import { type BrokerState, type BrokerCheck, trackBrokers, type BrokerEvent, commandLine } from './events.ts';

/** A call that tells an owner whether it has the lock. */
type LockCall = BrokerEvent<'acquire' | 'heartbeat' | 'release'>;

/** A broker from one `up` to the next. It lasts past `down`, because a broker may still serve while it shuts down. */
interface BrokerLifetime {
  broker: BrokerState;
  /** By owner, since a broker may take a new name for each grant while its last release is on its way. */
  lockCalls: Map<string, LockCall[]>;
  /** The last call after which the broker certainly no longer holds the lock. */
  lapsed?: LockCall;
}

/** A call whose outcome is unknown says nothing, except for a release: its caller has given the lock up. */
function showsOwnership({ f, outcome, error }: LockCall): boolean {
  return (
    outcome === 'ok' ||
    (f === 'heartbeat' && outcome === 'fail' && error === undefined) ||
    (f === 'release' && outcome === 'info')
  );
}

/** Judges the lock itself, and that a broker serves only under it. */
export const servesOnlyWhileHolding: BrokerCheck = ({ history, events, ttl }, ledger) => {
  const steps = history.operations.filter(isLeaseCall).map(stepOf);
  const timeline = timelineOf(steps);
  const keys = stepsByKey(steps).map((ofKey) => ({ steps: ofKey, holders: new Holders(grantsOfKey(ofKey, timeline)) }));
  const locks = new Map(keys.map(({ steps: [{ key }], holders }) => [name.read(key), holders]));
  judgeExclusiveGrants(keys, ledger);

  const brokers = new Map<string, BrokerState>();
  const lifetimes = new Map<string, BrokerLifetime>();
  /** What each owner asked for when it acquired, for the heartbeats that do not repeat it. */
  const asked = new Map<string, number>();
  const ttlMsOf = (it: BrokerEvent<'acquire' | 'heartbeat'>): number => it.ttlMs ?? asked.get(it.owner) ?? ttl / 1e6;

  /** A broker may count the TTL from the reply, unless that came so late that another certainly has the lock by now. */
  function mayStillHold(last: LockCall, { call, calledAt }: BrokerEvent<'serve'>): boolean {
    if (last.f === 'release' || last.outcome !== 'ok' || calledAt > last.returnedAt + ttlMsOf(last) * 1e6) return false;
    const rival = locks.get(last.key)?.rival(last.owner, call, -1);
    return calledAt <= leaseEnd(last, ttlMsOf(last)) || !rival || rival.certain.until.time <= calledAt;
  }

  for (const event of events) {
    const broker = trackBrokers(brokers, event);
    if (event.f === 'up') lifetimes.set(event.node, { broker: broker!, lockCalls: new Map() });
    const lifetime = lifetimes.get(event.node);
    if (!lifetime) continue;
    if (
      (event.f === 'acquire' || event.f === 'heartbeat' || event.f === 'release') &&
      event.key === lifetime.broker.up.lock
    ) {
      if (showsOwnership(event)) slot(lifetime.lockCalls, event.owner, () => []).push(event);
      if (event.f === 'acquire' && event.outcome !== 'fail' && event.ttlMs !== null)
        asked.set(event.owner, event.ttlMs);
    }
    if (event.f !== 'serve') continue;
    ledger.exercised('serves-only-while-holding');
    let held = false;
    for (const [owner, own] of lifetime.lockCalls) {
      const last = own.findLast((it) => it.f === 'release' || it.return < event.call);
      if (!last) continue;
      if (mayStillHold(last, event)) {
        held = true;
        continue;
      }
      if (last.call > (lifetime.lapsed?.call ?? -1)) lifetime.lapsed = last;
      if (last === own.at(-1)) lifetime.lockCalls.delete(owner);
    }
    if (held) continue;
    const last = lifetime.lapsed;
    ledger.broken('serves-only-while-holding', 'serves-without-lock', event.node, event.calledAt, () => {
      const text =
        !last || last.f === 'release'
          ? 'released the lock'
          : last.outcome === 'ok'
            ? `asked for the lock for ${duration(ttlMsOf(last) * 1e6)}, which was granted`
            : 'was told that it had lost the lock';
      return {
        headline: `${event.node} served a client without holding the lock`,
        explanation: 'Its acceptors must close before the lock goes, or two data centres take messages at once.',
        story: inTimeOrder(
          commandLine(lifetime.broker),
          last && storyLine(last, text),
          storyLine(event, 'served a client'),
        ),
      };
    });
  }
};
