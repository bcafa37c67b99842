import type { MeasuredTiming } from '../../judgement.ts';
import { isFault, lengthOf } from './terms/disturbances.ts';
import { noticedLoss } from './losses.ts';
import type { TermOverlap } from './terms/term-overlaps.ts';
import type { Election, Term } from './terms/terms.ts';
import type { Wait } from './terms/waits.ts';

/** Collects the lengths of time by which people choose a TTL. */
export class ElectionTimings {
  readonly #election: Election;
  readonly #samples = {
    takeover: [] as number[],
    handover: [] as number[],
    notice: [] as number[],
    overlap: [] as number[],
  };

  constructor(election: Election) {
    this.#election = election;
  }

  add(terms: readonly Term[], waits: readonly Wait[], overlaps: readonly TermOverlap[]): void {
    const { takeover, handover, notice, overlap } = this.#samples;
    for (const one of overlaps) overlap.push(lengthOf(one));
    for (const term of terms) {
      const { successor, endedAt, ending, client } = term;
      if (!successor) continue;
      if (noticedLoss(term)) notice.push(this.#timeToNotice(term, successor));
      const gap = { from: endedAt, to: successor.returnedAt };
      if (lengthOf(gap) < 0) continue;
      // Without a waiter, the gap would measure only how long the key was left free.
      if (!waits.some((wait) => wait.client !== client && wait.from <= gap.from && wait.to >= gap.to)) continue;
      if (ending === 'crashed') takeover.push(lengthOf(gap));
      const faulted = [client, successor.client].some((one) =>
        this.#election.disturbances.touching(one, gap).some(isFault),
      );
      if (ending === 'resigned' && !faulted) handover.push(lengthOf(gap));
    }
  }

  /** From the successor's win, or from the end of a freeze, to the no. A leader that stepped down in time took 0. */
  #timeToNotice({ freeze, endedAt }: Term, successor: Term): number {
    return Math.max(0, endedAt - Math.max(successor.returnedAt, freeze?.to ?? -Infinity));
  }

  /** Leaves out what never happened. */
  result(): Record<string, MeasuredTiming> {
    const inMs = (nanoseconds: number) => Math.round(nanoseconds / 1e5) / 10;
    const measured = Object.entries(this.#samples).filter(([, samples]) => samples.length > 0);
    return Object.fromEntries(
      measured.map(([name, samples]) => {
        const sorted = samples.toSorted((a, b) => a - b);
        const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
        return [name, { medianMs: inMs(median), worstMs: inMs(sorted.at(-1)!), samples: sorted.length }];
      }),
    );
  }
}
