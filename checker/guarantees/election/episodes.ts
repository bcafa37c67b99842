// What became of each episode, and what the episodes leave open once their repeats are counted.
import { count, number } from '../../history/counting.ts';
import { duration } from '../../history/duration.ts';
import type { EpisodeResult, Episodes } from '../../judgement.ts';
import { slot } from '../../slot.ts';
import { endedByItself, endingOf, overlapBounds } from './answer/overlap-endings.ts';
import { type Breach, kindOf } from './guarantees.ts';
import { keyName } from './story.ts';
import type { Fault } from './terms/disturbances.ts';
import { type Episode, firstPlayOf } from './terms/episode.ts';
import { amountToStalling, couldBeStalls, stallsAround, stallsOfEpisode } from './terms/stalls.ts';
import { type Election, faultsOn, type KeyElection } from './terms/terms.ts';
import { lengthOf, longestOf } from './terms/time-spans.ts';

type EpisodeKey = KeyElection & { episode: Episode };

/** The breaches of a history, by whether stalls could explain them. */
export interface Breaches {
  violations: Breach[];
  doubtful: Breach[];
}

/** Something that keeps a guarantee from holding. */
export interface Doubt {
  guarantee: Breach['guarantee'];
  ofKey: KeyElection;
  reason: string;
}

export const landedFaults = ({ faults }: KeyElection): Fault[] =>
  faults.all.filter(({ window }) => window.landed !== false);

/** The faults of its episode that can have caused a breach. */
export const faultsBefore = ({ ofKey, to, lastEvent = Infinity }: Breach): Fault[] =>
  ofKey.episode ? landedFaults(ofKey).filter(({ from, window }) => from <= to && window.start.index < lastEvent) : [];

const allNamesOf = (faults: readonly Fault[]): string[] => faults.map(({ window }) => window.name);

export const namesOf = (faults: readonly Fault[]): string[] => [...new Set(allNamesOf(faults))];

/** A gate tells the violations of one variety apart only by their overlaps. */
export const varietyOf = (breach: Breach): string =>
  `${kindOf(breach)} ${namesOf(faultsBefore(breach)).sort().join('+')}`;

/** The episode that this one repeats or looks into, or else itself. */
export const originalOf = ({ episode }: KeyElection): string | undefined =>
  episode && (firstPlayOf(episode).plan.of ?? episode.plan.of ?? episode.plan.key);

function didLand(faults: readonly string[], ofKey: KeyElection): boolean {
  const landed = allNamesOf(landedFaults(ofKey));
  const times = (names: readonly string[], name: string) => names.filter((other) => other === name).length;
  return faults.every((name) => times(landed, name) >= times(faults, name));
}

const didAllLand = (ofKey: EpisodeKey): boolean => didLand(ofKey.episode.plan.faults, ofKey);

/** Whether a rival won the key of a leader that had crashed, or was under another fault just then. */
const hasTakeover = (ofKey: KeyElection): boolean =>
  ofKey.terms.some(({ client, successor, ending, returnedAt, endedAt }) => {
    if (!successor || successor.client === client) return false;
    if (ending === 'resigned' && endedAt < successor.returnedAt) return false;
    const faults = faultsOn(ofKey, client, { from: successor.returnedAt, to: successor.returnedAt });
    return ending === 'crashed' || faults.some(({ from }) => from > returnedAt);
  });

/** The doubtful breaches that a gate could refuse although it accepts all the violations. */
function worseThanCertain({ violations, doubtful }: Breaches): Breach[] {
  const bounds = overlapBounds(violations);
  const overlapOf = (breach: Breach, isBounded: boolean | undefined): number =>
    isBounded === undefined ? 0 : isBounded ? lengthOf(breach) : Infinity;
  const worst = new Map<string, number>();
  for (const breach of violations) {
    const isBounded = breach.overlap ? bounds.get(breach)!.limit !== undefined : breach.bounded;
    worst.set(varietyOf(breach), Math.max(overlapOf(breach, isBounded), worst.get(varietyOf(breach)) ?? 0));
  }
  return doubtful.filter((breach) => {
    const isBounded = breach.overlap ? endedByItself(endingOf(breach.overlap, breach.ofKey)) : breach.bounded;
    return overlapOf(breach, isBounded) > (worst.get(varietyOf(breach)) ?? -1);
  });
}

const isCounted = ({ purpose }: Episode['plan']): boolean => purpose === 'learn' || purpose === 'try';

export class EpisodeOutcomes {
  readonly #results = new Map<KeyElection, Omit<EpisodeResult, 'finalOutcome' | 'doubtfulKinds'>>();
  /** By the key of the episode that they repeat, in their order. */
  readonly #repeats = new Map<string, EpisodeKey[]>();
  readonly #keys: EpisodeKey[];
  /** The episodes that had a violation, or whose repeats, confirmations or bisections had. */
  readonly #broken: ReadonlySet<string | undefined>;
  /** The doubtful breaches that neither a repeat nor a certain one of their variety has settled. */
  readonly #open: Breach[];

  constructor(
    private readonly election: Election,
    private readonly breaches: Breaches,
  ) {
    this.#broken = new Set(breaches.violations.map(({ ofKey }) => originalOf(ofKey)));
    this.#keys = election.keys.filter((ofKey): ofKey is EpisodeKey => ofKey.episode !== undefined);
    for (const ofKey of this.#keys) {
      const { plan, finished } = ofKey.episode;
      const [sure, doubtful] = [breaches.violations, breaches.doubtful].map((all) =>
        all.filter((breach) => breach.ofKey === ofKey),
      );
      const withoutBreach = !finished ? 'unfinished' : didAllLand(ofKey) ? 'passed' : 'missed';
      this.#results.set(ofKey, {
        ...plan,
        words: ofKey.episode.words,
        outcome: sure.length > 0 ? 'broken' : doubtful.length > 0 ? 'doubtful' : withoutBreach,
        kinds: [...new Set(sure.map(kindOf))],
        stalled:
          doubtful.some((breach) => couldBeStalls(breach, election)) ||
          amountToStalling(stallsOfEpisode(ofKey, election), election.lease),
      });
      if (plan.purpose === 'repeat' && plan.of) slot(this.#repeats, plan.of, () => []).push(ofKey);
    }
    this.#open = worseThanCertain(breaches).filter((breach) => !this.#isDropped(breach));
  }

  /** Nothing for a history without episodes. */
  counts(): Episodes | undefined {
    const { planned } = this.election;
    if (this.#keys.length === 0 && planned === undefined) return undefined;
    const outcomes = this.#counted().map((ofKey) => this.#outcomeWithRepeats(ofKey));
    return {
      planned: Math.max(planned ?? 0, outcomes.length),
      run: outcomes.filter((outcome) => outcome !== 'missed' && outcome !== 'unfinished').length,
      broken: outcomes.filter((outcome) => outcome === 'broken').length,
      all: [...this.#results].map(([ofKey, result]) => {
        const doubtfulKinds = [...new Set(this.#open.filter((breach) => breach.ofKey === ofKey).map(kindOf))];
        return {
          ...result,
          finalOutcome: this.#outcomeWithRepeats(ofKey),
          ...(doubtfulKinds.length > 0 && { doubtfulKinds }),
        };
      }),
    };
  }

  doubts(): Doubt[] {
    const unfinished = this.#counted().filter((ofKey) => this.#outcomeWithRepeats(ofKey) === 'unfinished');
    const firstOfEach = [...new Map(this.#open.toReversed().map((breach) => [breach.guarantee, breach])).values()];
    return [
      ...firstOfEach.map((breach) => ({ ...breach, reason: breach.doubt ?? this.#blameStalls(breach) })),
      ...unfinished.slice(0, 1).map((ofKey) => ({
        guarantee: this.election.limit,
        ofKey,
        reason: `${count(unfinished.length, 'episode')} never finished, such as that of ${ofKey.episode.plan.victim} on ${keyName(ofKey.key)}`,
      })),
    ];
  }

  /** What the episodes did not test. */
  remarks(): string[] {
    const counts = this.counts();
    if (!counts) return [];
    const counted = this.#counted();
    const missed = counted.filter((ofKey) => this.#outcomeWithRepeats(ofKey) === 'missed');
    const leftOut = counts.planned - counted.length;
    const share = (part: number) =>
      `${number(part)} of ${count(counts.planned, 'episode')} ${part === 1 ? 'was' : 'were'}`;
    const names = [...new Set(missed.flatMap(({ episode }) => episode.plan.faults))].join(', ');
    return [
      leftOut > 0 ? `${share(leftOut)} left out, because the run ended first.` : [],
      missed.length > 0 ? `${share(missed.length)} not counted as run, because a fault never landed (${names}).` : [],
      this.#untestedTakeovers(),
    ].flat();
  }

  #counted(): EpisodeKey[] {
    return this.#keys.filter(({ episode }) => isCounted(episode.plan));
  }

  /** The episode that a key played or repeated, and all its repeats. */
  #attemptsAt(ofKey: KeyElection): EpisodeKey[] {
    const plan = ofKey.episode?.plan;
    const original = plan?.purpose === 'repeat' ? plan.of : plan?.key;
    const first = this.#keys.filter(({ episode }) => episode.plan.key === original);
    return [...first, ...(this.#repeats.get(original ?? '') ?? [])];
  }

  #outcomeWithRepeats(ofKey: KeyElection): EpisodeResult['outcome'] {
    if (this.#broken.has(originalOf(ofKey))) return 'broken';
    const outcomes = this.#attemptsAt(ofKey).map((attempt) => this.#results.get(attempt)!.outcome);
    return (['passed', 'doubtful', 'unfinished'] as const).find((one) => outcomes.includes(one)) ?? 'missed';
  }

  /** Whether a later repeat had the faults that came before the breach, and neither a stall nor a breach like it. */
  #isDropped(breach: Breach): boolean {
    const isLike = (other: Breach) => kindOf(other) === kindOf(breach);
    return this.#attemptsAt(breach.ofKey).some(
      (attempt) =>
        attempt.episode.beganAt > breach.ofKey.episode!.beganAt &&
        attempt.episode.finished &&
        didLand(allNamesOf(faultsBefore(breach)), attempt) &&
        !this.#results.get(attempt)!.stalled &&
        !this.breaches.doubtful.some((other) => other.ofKey === attempt && isLike(other)),
    );
  }

  #blameStalls(breach: Breach): string {
    const { election } = this;
    const { headline } = breach.describe();
    const attempts = this.#attemptsAt(breach.ofKey).map((attempt) => stallsOfEpisode(attempt, election));
    for (const client of attempts.length > 1 ? breach.clients : []) {
      // A stall that others shared is the machine's.
      const own = attempts.map((stalls) => stalls.filter(({ of }) => of === client));
      const alone = attempts.every(
        (stalls) =>
          !amountToStalling(
            stalls.filter(({ of }) => of !== client),
            election.lease,
          ),
      );
      if (!alone || own.some((stalls) => stalls.length === 0)) continue;
      const longest = duration(lengthOf(longestOf(own.flat())!));
      return `${headline}, but ${client} keeps stalling by itself, for up to ${longest} in ${attempts.length} tries; look for a call that blocks it, or use a longer TTL`;
    }
    const longest = longestOf(stallsAround(breach, election))!;
    return `${headline}, but a stall may have been the cause: ${longest.of} stalled for ${duration(lengthOf(longest))}; use a longer TTL or a quieter machine`;
  }

  #untestedTakeovers(): string[] {
    const meant = this.#keys.filter((ofKey) => ofKey.episode.takeover && didAllLand(ofKey));
    const tookOver = this.#keys.filter(hasTakeover);
    if (tookOver.length === 0) return ['No takeover was tested: no rival won while a leader was under a fault.'];
    const faultsOf = (keys: readonly EpisodeKey[]) => new Set(keys.flatMap(({ episode }) => episode.plan.faults));
    const tested = faultsOf(tookOver);
    const without = [...faultsOf(meant)].filter((fault) => !tested.has(fault));
    return without.length > 0
      ? [`No takeover was tested under ${without.join(', ')}: no rival won while it lasted.`]
      : [];
  }
}
