import { countWhile } from '../../checker/count-while.ts';
import { slot } from '../../checker/slot.ts';
import { shown } from '../../checker/history/values.ts';
import { wasStableFor, stablePeriods } from '../runtime/judging/stability.ts';
import type { ProtocolEvent } from '../runtime/judging/fields.ts';
import { inTimeOrder, storyLine } from '../runtime/judging/story.ts';
import { settledTtls } from '../runtime/judging/recovers.ts';
import { type AssignmentLedger, type AssignmentHistory, type RecordChange, changesOf, type schemas } from './events.ts';

type Delivery = ProtocolEvent<typeof schemas, 'deliver'>;

/** Each claim, with the acknowledged CAS that replaced it. */
function successorsOf(changes: readonly RecordChange[]): Map<RecordChange, RecordChange> {
  const successors = new Map<RecordChange, RecordChange>();
  const byRecord = new Map<string, RecordChange>();
  for (const change of changes) {
    const claim = byRecord.get(JSON.stringify([change.partition, change.replaced]));
    if (claim && change.outcome === 'ok') successors.set(claim, change);
    if (change.node !== '') byRecord.set(JSON.stringify([change.partition, change.record]), change);
  }
  return successors;
}

/** Broken when a message is forwarded, is delivered by an instance that must know that it is no owner, or changes subscriber. */
export function judgeDelivery(log: AssignmentHistory, ledger: AssignmentLedger): void {
  const [changes, stable] = [changesOf(log), stablePeriods(log)];
  const successors = successorsOf(changes);
  const claims = new Map<string, RecordChange[]>();
  for (const change of changes) slot(claims, `${change.partition}|${change.node}`, () => []).push(change);

  /** An owner knows of its own release at once, and of a takeover once the system has been stable for two TTLs. */
  function lost(claim: RecordChange, { call, calledAt }: Delivery): boolean {
    const next = successors.get(claim);
    if (!next || next.return > call) return false;
    const settling = settledTtls * log.ttl;
    return next.node === '' || (next.returnedAt + settling <= calledAt && wasStableFor(stable, settling, calledAt));
  }

  const firsts = new Map<string, Delivery>();
  for (const delivery of log.events) {
    if (delivery.f !== 'deliver') continue;
    ledger.exercised('sticky-delivery');
    const { key, node, via, messageKey, subscriber } = delivery;
    const delivered = (it: Delivery) =>
      storyLine(it, `delivered ${shown(it.messageKey)} of ${shown(key)} to ${it.subscriber}`);
    const own = claims.get(`${key}|${node}`) ?? [];
    const latest = countWhile(own, ({ call }) => call < delivery.call) - 1;
    let valid = latest;
    while (valid >= 0 && lost(own[valid], delivery)) valid--;
    const first = slot(firsts, `${key}|${messageKey}`, () => delivery);
    if (via !== null && via !== node) {
      ledger.broken('sticky-delivery', 'forwarded', key, delivery.calledAt, () => ({
        headline: `${via} forwarded a message of ${shown(key)} to ${node}`,
        explanation: `An instance that does not own a partition must refuse its messages, and ${via} passed one on.`,
        story: [delivered(delivery)],
      }));
    } else if (valid < 0) {
      const end = successors.get(own[latest]);
      ledger.broken('sticky-delivery', 'non-owner-delivers', key, delivery.calledAt, () => ({
        headline: `${node} delivered a message of ${shown(key)}, which it did not own`,
        explanation: `${node} had ${end ? 'lost' : 'never claimed'} the partition, and should have refused.`,
        story: inTimeOrder(
          end && storyLine({ ...end, node }, end.node ? `lost it to ${end.node}` : 'released it'),
          delivered(delivery),
        ),
      }));
    } else if (first.subscriber !== subscriber) {
      ledger.broken('sticky-delivery', 'subscriber-changed', key, delivery.calledAt, () => ({
        headline: `${shown(messageKey)} went to both ${first.subscriber} and ${subscriber}`,
        explanation: 'Messages with one key must always reach the same subscriber, whichever instance delivers them.',
        story: [delivered(first), delivered(delivery)],
      }));
    }
  }
}
