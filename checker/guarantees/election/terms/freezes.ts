import type { Campaign } from './campaigns.ts';
import { type Disturbance, type Disturbances, isStall } from './disturbances.ts';
import { coveredTime, lengthOf, type TimeSpan } from './time-spans.ts';

/** A stall of this share of the TTL is a freeze. A shorter one excuses only what it can explain. */
export const freezingShare = 0.5;
/** The share of the TTL that is added to a recorded gap, for a renewal's way to the store and for noticing it late. */
const marginShare = 0.05;
/** Where no gap is recorded, a lock is taken to renew as late as a sound one can. */
const unknownGapShare = 0.9;

export const isLongStall = (stall: Disturbance, { ttl }: Campaign): boolean =>
  isStall(stall) && lengthOf(stall) >= freezingShare * ttl;

/** Tells which pauses and stalls could have cost a client its lease. */
export class Freezes {
  /** Each client's longest time between two messages as a leader, without the time that faults and stalls took. */
  readonly #gaps = new Map<string, number>();
  readonly #longestGap: number | undefined;

  constructor(
    campaigns: readonly Campaign[],
    private readonly disturbances: Disturbances,
  ) {
    for (const { client, returnedAt, ttl, sentAt } of campaigns) {
      const gaps = sentAt
        .map((to, at) => ({ from: sentAt[at - 1] ?? returnedAt, to }))
        .map((span) => lengthOf(span) - coveredTime(span, disturbances.touching(client, span)))
        // A gap of a whole TTL costs the lease without any pause, so it is no renewal's.
        .filter((gap) => gap < ttl);
      // Gaps that add up to less than a TTL need not include one between two renewals.
      if (gaps.reduce((sum, gap) => sum + gap, 0) < ttl) continue;
      this.#gaps.set(
        client,
        gaps.reduce((a, b) => Math.max(a, b), this.#gaps.get(client) ?? 0),
      );
    }
    this.#longestGap = this.#gaps.size > 0 ? Math.max(...this.#gaps.values()) : undefined;
  }

  /**
   * A pause is a freeze if it reaches the TTL together with the client's gap, and with its other pauses in that time.
   *
   *     message        paused
   *        |--- gap ---|=========|
   *        |------- TTL -------|
   */
  includes(one: Disturbance, campaign: Campaign): boolean {
    if (one.kind !== 'pause') return one.kind === 'stall' && isLongStall(one, campaign);
    const { client, ttl } = campaign;
    if (lengthOf(one) >= ttl) return true;
    const lastTtl = { from: one.to - ttl, to: one.to };
    const pauses = this.disturbances.touching(client, lastTtl).filter(({ kind }) => kind === 'pause');
    const gap = this.#gaps.get(client) ?? this.#longestGap;
    return coveredTime(lastTtl, pauses) + (gap === undefined ? unknownGapShare * ttl : gap + marginShare * ttl) >= ttl;
  }

  /** The freezes since the campaign's call whose excuse reaches its term, in the order of their starts. */
  ofTerm(campaign: Campaign, endedAt: number): Disturbance[] {
    const { client, calledAt, returnedAt: wonAt, ttl } = campaign;
    const since = Math.max(calledAt, wonAt - ttl);
    return this.disturbances
      .touching(client, { from: since, to: Math.max(wonAt, endedAt) })
      .filter((one) => one.to > since && this.includes(one, campaign));
  }
}

/** A freeze excuses a term until one TTL after the client woke, since by then it could have looked at its clock. */
export const excuseOf = ({ from, to }: Disturbance, { ttl }: Campaign): TimeSpan => ({ from, to: to + ttl });
