import { duration } from '../../checker/history/duration.ts';
import { judgeExclusiveGrants } from '../../checker/guarantees/ownership/exclusive-grants.ts';
import { grantsOfKey, leaseEnd } from '../../checker/guarantees/ownership/grants.ts';
import { Holders } from '../../checker/guarantees/ownership/holders.ts';
import { isLeaseCall, stepOf, stepsByKey } from '../../checker/guarantees/ownership/steps.ts';
import { timelineOf } from '../../checker/guarantees/ownership/timeline.ts';
import { slot } from '../../checker/slot.ts';
import { name } from '../runtime/judging/format.ts';
import { said, told } from '../runtime/judging/log.ts';
import { type Broker, type Check, follow, type Of, orderBeat } from './events.ts';

/** A call that tells an owner whether it has the lock. */
type Dealing = Of<'acquire' | 'heartbeat' | 'release'>;

/** One life of a broker, which may still serve while it shuts down. */
interface Life {
  broker: Broker;
  /** By owner, since a broker may take a new name for each grant while its last release is on its way. */
  dealings: Map<string, Dealing[]>;
  /** The last of the dealings that no longer stand. */
  lapsed?: Dealing;
}

function tells({ f, outcome, error }: Dealing): boolean {
  return (
    outcome === 'ok' ||
    (f === 'heartbeat' && outcome === 'fail' && error === undefined) ||
    (f === 'release' && outcome === 'info')
  );
}

/** Judges the lock itself, and that a broker serves only under it. */
export const holding: Check = ({ history, entries, ttl }, ledger) => {
  const steps = history.operations.filter(isLeaseCall).map(stepOf);
  const timeline = timelineOf(steps);
  const locks = new Map<string | undefined, Holders>();
  for (const ofKey of stepsByKey(steps)) {
    const holders = new Holders(grantsOfKey(ofKey, timeline));
    locks.set(name.read(ofKey[0].key), holders);
    judgeExclusiveGrants(ofKey, holders, ledger);
  }

  const brokers = new Map<string, Broker>();
  const lives = new Map<string, Life>();
  /** What each owner asked for when it acquired, for the heartbeats that do not repeat it. */
  const asked = new Map<string, number>();
  const ttlMsOf = (it: Of<'acquire' | 'heartbeat'>): number => it.ttlMs ?? asked.get(it.owner) ?? ttl / 1e6;

  /** A lease may last from its answer, unless that came so late that another broker certainly has the lock by now. */
  function stands(last: Dealing, { call, calledAt }: Of<'serve'>): boolean {
    if (last.f === 'release' || last.outcome !== 'ok' || calledAt > last.returnedAt + ttlMsOf(last) * 1e6) return false;
    const rival = locks.get(last.key)?.rival(last.owner, call, -1);
    return calledAt <= leaseEnd(last, ttlMsOf(last)) || !rival || rival.certain.until.time <= calledAt;
  }

  for (const entry of entries) {
    const broker = follow(brokers, entry);
    if (entry.f === 'up') lives.set(entry.node, { broker: broker!, dealings: new Map() });
    const life = lives.get(entry.node);
    if (!life) continue;
    if (
      (entry.f === 'acquire' || entry.f === 'heartbeat' || entry.f === 'release') &&
      entry.key === life.broker.up.lock
    ) {
      if (tells(entry)) slot(life.dealings, entry.owner, () => []).push(entry);
      if (entry.f === 'acquire' && entry.outcome !== 'fail' && entry.ttlMs !== null)
        asked.set(entry.owner, entry.ttlMs);
    }
    if (entry.f !== 'serve') continue;
    ledger.exercised('serves-only-while-holding');
    let held = false;
    for (const [owner, own] of life.dealings) {
      const last = own.findLast((it) => it.f === 'release' || it.return < entry.call);
      if (!last) continue;
      if (stands(last, entry)) {
        held = true;
        continue;
      }
      if (last.call > (life.lapsed?.call ?? -1)) life.lapsed = last;
      if (last === own.at(-1)) life.dealings.delete(owner);
    }
    if (held) continue;
    const last = life.lapsed;
    ledger.broken('serves-only-while-holding', 'serves-without-lock', entry.node, () => {
      const text =
        !last || last.f === 'release'
          ? 'released the lock'
          : last.outcome === 'ok'
            ? `asked for the lock for ${duration(ttlMsOf(last) * 1e6)}, which was granted`
            : 'was told that it had lost the lock';
      return {
        headline: `${entry.node} served a client without holding the lock`,
        explanation: 'Its acceptors must close before the lock goes, or two data centres take messages at once.',
        story: told(orderBeat(life.broker), last && said(last, text), said(entry, 'served a client')),
      };
    });
  }
};
