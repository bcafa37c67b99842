import type { Campaign } from './campaigns.ts';
import type { Disturbances, Fault } from './disturbances.ts';
import type { KeyEvents } from './events.ts';
import { messagesIn, sampleKeys, undisturbedTime } from './messages.ts';
import { coveredTime, type TimeSpan } from './time-spans.ts';

/** The share of the TTL that is added to a recorded gap, for a renewal's way to the store and for noticing it late. */
const marginShare = 0.05;
/** Where no gap is recorded, a lock is taken to renew as late as a sound one can. */
const unknownGapShare = 0.9;

/** How long an answer may take from the client to us without a stall being measured. */
export const pipeDelay = 50e6;

/** A pause of a client, and the time for which it excuses a term. */
export interface Excuse extends TimeSpan {
  pause: Fault;
  /** Whether it could have cost the lease. */
  isFreeze: boolean;
}

/** The times between the requests of each term on a key. */
function gapsOfTerms(ofKey: KeyEvents, disturbances: Disturbances): { client: string; gap: number }[] {
  const nextCall = new Map<string, number>();
  return ofKey.campaigns.toReversed().flatMap(({ client, outcome, calledAt, returnedAt, resign, ttl }) => {
    const term = { from: returnedAt, to: resign?.calledAt ?? nextCall.get(client) ?? Infinity };
    nextCall.set(client, calledAt);
    if (outcome !== 'ok') return [];
    const sent = messagesIn(ofKey, client, term).filter(({ kind }) => kind === 'sent');
    const gaps = sent
      .map(({ time }, at) => undisturbedTime(client, { from: sent[at - 1]?.time ?? term.from, to: time }, disturbances))
      // A gap of a whole TTL costs the lease without any pause, so it is no renewal's.
      .filter((gap) => gap < ttl);
    // Gaps that add up to less than a TTL need not include one between two renewals.
    return gaps.reduce((sum, gap) => sum + gap, 0) < ttl ? [] : { client, gap: gaps.reduce((a, b) => Math.max(a, b)) };
  });
}

/** Tells which pauses could have cost a client its lease. */
export class Freezes {
  /** Each client's longest time between two requests as a leader. */
  readonly #gaps = new Map<string, number>();
  readonly #longestGap: number | undefined;

  constructor(
    keys: readonly KeyEvents[],
    private readonly disturbances: Disturbances,
  ) {
    for (const { client, gap } of sampleKeys(keys).flatMap((ofKey) => gapsOfTerms(ofKey, disturbances))) {
      this.#gaps.set(client, Math.max(gap, this.#gaps.get(client) ?? 0));
    }
    this.#longestGap = this.#gaps.size > 0 ? Math.max(...this.#gaps.values()) : undefined;
  }

  /**
   * The shortest time for which a leader must be held up to lose its lease.
   *
   *     request        held up
   *        |--- gap ---|=======|
   *        |------- TTL -------|
   */
  spareTime({ client, ttl }: Campaign): number {
    const gap = this.#gaps.get(client) ?? this.#longestGap;
    return ttl - (gap === undefined ? unknownGapShare * ttl : gap + marginShare * ttl);
  }

  /**
   * What the pauses since a campaign's call excuse of its term. A freeze excuses until one TTL after the client woke,
   * since by then it could have looked at its clock. A shorter pause excuses only the answer that it held up.
   */
  excusesOf(campaign: Campaign, endedAt: number): Excuse[] {
    const { client, calledAt, returnedAt: wonAt, ttl } = campaign;
    const pausesIn = (span: TimeSpan) =>
      this.disturbances.faults([client], span).filter(({ kind }) => kind === 'pause');
    return pausesIn({ from: calledAt, to: Math.max(wonAt, endedAt) })
      .map((pause) => {
        const lastTtl = { from: pause.to - ttl, to: pause.to };
        const isFreeze = pause.to === Infinity || coveredTime(lastTtl, pausesIn(lastTtl)) >= this.spareTime(campaign);
        return { from: pause.from, to: pause.to + (isFreeze ? ttl : pipeDelay), pause, isFreeze };
      })
      .filter(({ pause, to }) => pause.to > calledAt && to > wonAt);
  }
}
