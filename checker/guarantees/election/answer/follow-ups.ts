// What the episodes that looked into a kind of violation showed: whether it recurs, and how short its fault can be.
import { duration } from '../../../history/duration.ts';
import { landedFaults, originalOf } from '../episodes.ts';
import type { Breach } from '../guarantees.ts';
import { keyName } from '../story.ts';
import type { Fault } from '../terms/disturbances.ts';
import { firstPlayOf } from '../terms/episode.ts';
import type { KeyElection } from '../terms/terms.ts';
import { lengthOf } from '../terms/time-spans.ts';

/** The ends of a bisection on the last fault of an episode. */
interface Bisection {
  ofKey: KeyElection;
  shortest: Fault;
  /** The longest of the shorter faults, which did no harm. */
  harmless?: number;
}

export class FollowUps {
  /** The keys that showed this kind. */
  readonly #broken: ReadonlySet<KeyElection>;
  /** Those that look into an episode which showed it. */
  readonly #related: readonly KeyElection[];

  constructor(ofKind: readonly Breach[], keys: readonly KeyElection[]) {
    this.#broken = new Set(ofKind.map(({ ofKey }) => ofKey));
    const originals = new Set([...this.#broken].map(originalOf));
    this.#related = keys.filter((ofKey) => ofKey.episode && originals.has(originalOf(ofKey)));
  }

  /** How many episodes showed the kind, without those that only repeated one. */
  get episodes(): number {
    const counted = this.#related.filter(({ episode }) => episode!.plan.purpose !== 'warm-up');
    return Math.max(1, new Set(counted.map(originalOf)).size);
  }

  hasRecurred(ofKey: KeyElection): boolean {
    return this.#withPurpose('confirm', ofKey).some((again) => this.#broken.has(again));
  }

  /** That of this very episode if it has one, and otherwise the one that came to the shortest fault. */
  bisection(ofKey: KeyElection): Bisection | undefined {
    const own = this.#withPurpose('shorten', ofKey);
    const shortened = new Set((own.length > 0 ? own : this.#withPurpose('shorten')).map(originalOf));
    const tries = this.#related
      .filter((one) => shortened.has(originalOf(one)))
      .flatMap((one) =>
        landedFaults(one)
          .slice(-1)
          .map((fault) => ({ one, fault })),
      )
      .sort((a, b) => lengthOf(a.fault) - lengthOf(b.fault));
    const at = tries.findIndex(({ one }) => this.#broken.has(one));
    if (at < 0) return undefined;
    const { one, fault } = tries[at];
    const below = tries.slice(0, at).findLast((other) => originalOf(other.one) === originalOf(one));
    const isBelow = below && firstPlayOf(below.one.episode!).plan.purpose === 'shorten';
    return { ofKey: one, shortest: fault, harmless: isBelow ? lengthOf(below.fault) : undefined };
  }

  tell(ofKey: KeyElection): string[] {
    return [...this.#tellShortest(ofKey), ...this.#tellRecurrence(ofKey)];
  }

  #withPurpose(purpose: 'confirm' | 'shorten', of?: KeyElection): KeyElection[] {
    return this.#related.filter(
      (one) => firstPlayOf(one.episode!).plan.purpose === purpose && (!of || originalOf(one) === originalOf(of)),
    );
  }

  #tellShortest(ofKey: KeyElection): string[] {
    const bisection = this.bisection(ofKey);
    if (!bisection) return [];
    const { shortest, harmless } = bisection;
    const where = originalOf(bisection.ofKey) === originalOf(ofKey) ? 'The' : 'In another episode, the';
    const below = harmless === undefined ? '' : `, and one of ${duration(harmless)} did not`;
    return [
      `${where} shortest ${shortest.window.name} that caused this lasted about ${duration(lengthOf(shortest))}${below}.`,
    ];
  }

  #tellRecurrence(ofKey: KeyElection): string[] {
    const own = this.#withPurpose('confirm', ofKey);
    const tries = own.length > 0 ? own : this.#withPurpose('confirm');
    const it = own.length > 0 ? 'It' : 'Another episode of this kind';
    const recurred = tries.filter((again) => this.#broken.has(again)).map(({ episode }) => firstPlayOf(episode!).after);
    if (recurred.includes(undefined)) return [`${it} recurred on fresh clients.`];
    if (recurred.length > 0) {
      return [
        `${it} recurred on fresh clients only after they had gone through the episode ${keyName(recurred[0]!)} too.`,
      ];
    }
    const wasTried = tries.some(({ episode }) => episode!.finished);
    return wasTried ? [`${it} did not recur on fresh clients, but it counts all the same.`] : [];
  }
}
