import { type Task, warmUp } from './enumerate.ts';
import type { Group } from './member.ts';
import type { Occasion, Played, Player } from './player.ts';
import type { Throttle } from './throttle.ts';

const mostRepeats = { doubtful: 4, unfinished: 2, missed: 2 };
/** A request that was learned may have been an accident, such as a retry. After so many misses and no hit, none is repeated. */
const mostMissesOfPlace = 9;
/** The share of the usual number of episodes that may run during the first repeats after a stall. Later ones run alone. */
const quietShares = [Infinity, 0.3];

/** Why the plays of one script call for another. */
function whyOpen(plays: readonly Played[]): keyof typeof mostRepeats | undefined {
  const { outcome, doubtfulKinds, task } = plays.at(-1)!;
  if (doubtfulKinds?.length) return 'doubtful';
  const hasRun = plays.some((play) => play.outcome === 'passed' || play.outcome === 'broken');
  return (outcome === 'missed' || outcome === 'unfinished') && !hasRun && !task.warmsUp ? outcome : undefined;
}

const mostTelling = (plays: readonly Played[]): Played =>
  plays.find(({ outcome }) => outcome === 'broken') ??
  plays.findLast(({ outcome }) => outcome === 'passed') ??
  plays.at(-1)!;

/** Plays a task, and again on the same clients while its outcome is open. */
export class Repeater {
  /** How often each place has been missed, unless it has been hit. */
  readonly #misses = new Map<string, number>();
  /** Whether a doubt has outlasted all its repeats. The run cannot pass then, so further doubts get only one. */
  #keepsStalling = false;

  constructor(
    private readonly player: Player,
    private readonly throttle: Throttle,
    private readonly stop: AbortSignal,
  ) {}

  /** Gives each client one brief term. Returns whether any of them won. */
  async warmUp(group: Group): Promise<boolean> {
    const [{ episode }] = await this.settle(warmUp, [group], { purpose: 'warm-up' });
    return episode.election.candidates.some(({ wins }) => wins > 0);
  }

  /** Returns the most telling play of each script. */
  async settle(task: Task, groups: readonly Group[], occasion: Occasion): Promise<Played[]> {
    const plays = (await this.player.play(task, groups, occasion)).map((first) => [first]);
    const repeats = { doubtful: 0, unfinished: 0, missed: 0 };
    while (!this.stop.aborted) {
      const reasons = plays.map(whyOpen);
      this.#keepsStalling ||= repeats.doubtful >= mostRepeats.doubtful && reasons.includes('doubtful');
      const isNeverHit = this.#countMiss(plays[0].at(-1)!) >= mostMissesOfPlace;
      const most = { ...mostRepeats, ...(this.#keepsStalling && { doubtful: 1 }), ...(isNeverHit && { missed: 0 }) };
      const open = [...reasons.keys()].filter((at) => reasons[at] && repeats[reasons[at]] < most[reasons[at]]);
      if (open.length === 0) break;
      await this.#repeat(plays, groups, open, repeats.doubtful + repeats.unfinished);
      for (const reason of new Set(open.map((at) => reasons[at]!))) repeats[reason]++;
    }
    for (const { key, purpose } of plays.flat()) this.player.judge.forget(key, purpose === 'learn');
    return plays.map(mostTelling);
  }

  /** Adds a play to those of each `open` script. The more repeats were `inVain`, the fewer episodes run beside it. */
  async #repeat(plays: Played[][], groups: readonly Group[], open: readonly number[], inVain: number): Promise<void> {
    const [[{ task }]] = plays;
    const again = { ...task, scripts: open.map((at) => task.scripts[at]) };
    const [theirs, of] = [open.map((at) => groups[at]), open.map((at) => plays[at][0].key)];
    const play = () => this.player.play(again, theirs, { purpose: 'repeat', of });
    const needsQuiet = !this.#keepsStalling && open.some((at) => plays[at].at(-1)!.stalled);
    const share = needsQuiet ? (quietShares.at(inVain) ?? 0) : Infinity;
    const atOnce = Math.max(1, Math.floor(share * this.throttle.limit));
    // A long term would hold the others up for long, so it does that only where it is to run alone.
    const played = await (task.wholeRun && share > 0 ? play() : this.throttle.among(groups[0], atOnce, play));
    for (const [position, at] of open.entries()) plays[at].push({ ...played[position], task });
  }

  /** Returns how often the play's place has been missed, unless it has been hit. */
  #countMiss({ task: { place, scripts, faults }, outcome }: Played): number {
    if (!place?.number || faults.length !== 1) return 0;
    const name = JSON.stringify([place, scripts[0].victim, scripts[0].modes]);
    this.#misses.set(name, outcome === 'missed' ? (this.#misses.get(name) ?? 0) + 1 : -Infinity);
    return this.#misses.get(name)!;
  }
}
