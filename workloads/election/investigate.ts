// What follows an episode that did not simply pass: repeating it, confirming its violation, and shortening its fault.
import { type Task, warmUp } from './enumerate.ts';
import type { Group } from './member.ts';
import type { Occasion, Played, Player } from './player.ts';
import type { Setting } from './setting.ts';
import type { Throttle } from './throttle.ts';

const mostRepeats = { doubtful: 4, unfinished: 2, missed: 2 };
/** A request that was learned may have been an accident, such as a retry. After so many misses and no hit, none is repeated. */
const mostMissesOfPlace = 9;
/** The share of the usual number of episodes that may run during the first repeats after a stall. Later ones run alone. */
const quietShares = [Infinity, 0.3];
/** Each halves what is unknown of the shortest fault. A fault of servers takes far longer to try. */
const bisections = { ofClients: 3, ofServers: 2 };
/** A fault of fewer leases than this is a single event, with no length to speak of. */
const momentary = 0.3;

export class Investigator {
  readonly #player: Player;
  readonly #throttle: Throttle;
  readonly #setting: Setting;
  /** The kinds of violation that have been seen, alone and with the faults of their episodes. */
  readonly #seen = new Set<string>();
  /** The episode that each group played last. */
  readonly #previous = new Map<Group, Played>();
  /** How often each place has been missed, unless it has been hit. */
  readonly #misses = new Map<string, number>();
  /** Whether a doubt has outlasted all its repeats. The run cannot pass then, so further doubts get only one. */
  #keepsStalling = false;

  constructor(player: Player, throttle: Throttle, setting: Setting) {
    this.#player = player;
    this.#throttle = throttle;
    this.#setting = setting;
  }

  /** Gives each client one brief term. Returns whether any of them won. */
  async warmUp(group: Group): Promise<boolean> {
    const [{ episode }] = await this.settle(warmUp, [group], { purpose: 'warm-up' });
    return episode.election.candidates.some(({ wins }) => wins > 0);
  }

  /**
   * Plays a task, and again on the same clients while its outcome is open. Returns the most telling play of each script.
   */
  async settle(task: Task, groups: readonly Group[], occasion: Occasion): Promise<Played[]> {
    const firsts = await this.#player.play(task, groups, occasion);
    const plays = firsts.map((first) => [first]);
    const repeats = { doubtful: 0, unfinished: 0, missed: 0 };
    while (!this.#setting.context.healed.aborted) {
      const reasons = plays.map((ofScript) => this.#whyOpen(ofScript));
      this.#keepsStalling ||= repeats.doubtful >= mostRepeats.doubtful && reasons.includes('doubtful');
      const isNeverHit = this.#countMiss(task, plays[0].at(-1)!) >= mostMissesOfPlace;
      const most = { ...mostRepeats, ...(this.#keepsStalling && { doubtful: 1 }), ...(isNeverHit && { missed: 0 }) };
      const open = [...reasons.keys()].filter((at) => reasons[at] && repeats[reasons[at]] < most[reasons[at]]);
      if (open.length === 0) break;
      const share = quietShares.at(repeats.doubtful + repeats.unfinished) ?? 0;
      for (const reason of new Set(open.map((at) => reasons[at]!))) repeats[reason]++;
      const again = { ...firsts[0].task, scripts: open.map((at) => firsts[0].task.scripts[at]) };
      const needsQuiet = !this.#keepsStalling && open.some((at) => plays[at].at(-1)!.stalled);
      const atOnce = needsQuiet ? Math.max(1, Math.floor(share * this.#throttle.limit)) : Infinity;
      const of = open.map((at) => firsts[at].key);
      const play = () =>
        this.#player.play(
          again,
          open.map((at) => groups[at]),
          { purpose: 'repeat', of },
        );
      // A long term holds the others up for long, so it does that only where it is to run alone.
      const played = await (task.wholeRun && share > 0 ? play() : this.#throttle.among(groups[0], atOnce, play));
      for (const [position, at] of open.entries()) plays[at].push({ ...played[position], task: firsts[0].task });
    }
    for (const { key, purpose } of plays.flat()) this.#player.judge.forget(key, purpose === 'learn');
    return plays.map(
      (ofScript) =>
        ofScript.find(({ outcome }) => outcome === 'broken') ??
        ofScript.findLast(({ outcome }) => outcome === 'passed') ??
        ofScript.at(-1)!,
    );
  }

  /** Returns how often the task's place has been missed, unless it has been hit. */
  #countMiss({ place, scripts: [{ victim, modes }], faults }: Task, { outcome }: Played): number {
    if (!place?.number || faults.length !== 1) return 0;
    const name = JSON.stringify([place, victim, modes]);
    this.#misses.set(name, outcome === 'missed' ? (this.#misses.get(name) ?? 0) + 1 : -Infinity);
    return this.#misses.get(name)!;
  }

  #whyOpen(plays: readonly Played[]): keyof typeof mostRepeats | undefined {
    const { outcome, doubtfulKinds, task } = plays.at(-1)!;
    if (doubtfulKinds?.length) return 'doubtful';
    const hasRun = plays.some((play) => play.outcome === 'passed' || play.outcome === 'broken');
    return (outcome === 'missed' || outcome === 'unfinished') && !hasRun && !task.warmsUp ? outcome : undefined;
  }

  /** While `hasTime`, finds out what each new kind of violation among these needs. */
  async lookInto(played: readonly Played[], groups: readonly Group[], hasTime: () => boolean): Promise<void> {
    const { control, healed } = this.#setting.context;
    const earlier = played.length === 1 ? this.#previous.get(groups[0]) : undefined;
    this.#previous.set(groups[0], played[0]);
    const isFirst = (name: string): boolean => this.#seen.size < this.#seen.add(name).size;
    const found = played.flatMap((one) =>
      one.outcome === 'broken' ? one.kinds.map((kind) => ({ ...one, kind })) : [],
    );
    const newKinds = found.filter(({ kind }) => isFirst(kind));
    const newCauses = found.filter(({ kind, faults }) => isFirst(`${kind} ${faults.join()}`));
    const goOn = (): boolean => hasTime() && !healed.aborted;
    if (newCauses.length === 0 || !goOn() || played[0].task.wholeRun) return;

    const { task, faultMs } = played[0];
    const of = played.map((one) => one.of ?? one.key);
    const shows = (again: readonly Played[]): boolean =>
      again.some(({ outcome, kinds }) => outcome === 'broken' && kinds.includes((newKinds[0] ?? newCauses[0]).kind));
    await this.refresh(groups);
    const recurs = shows(await this.settle(task, groups, { purpose: 'confirm', of }));
    if (!recurs && earlier && !earlier.task.wholeRun && goOn()) {
      await this.refresh(groups);
      await this.settle(earlier.task, groups, { purpose: 'confirm', of: [earlier.of ?? earlier.key] });
      await this.settle(task, groups, { purpose: 'confirm', of, after: earlier });
    }

    if (!recurs || newKinds.length === 0 || faultMs < momentary * this.#setting.leaseMs) return;
    const steps = task.faults.some(control.strikesServers) ? bisections.ofServers : bisections.ofClients;
    let [harmlessMs, harmfulMs] = [0, faultMs];
    for (let step = 0; step < steps && goOn(); step++) {
      const ms = Math.round((harmlessMs + harmfulMs) / 2);
      const faults = task.faults.with(-1, { ...task.faults.at(-1)!, hold: `${ms}ms`, until: undefined });
      if (shows(await this.settle({ ...task, faults }, groups, { purpose: 'shorten', of }))) harmfulMs = ms;
      else harmlessMs = ms;
    }
  }

  /** Gives the groups new processes, as at the start of a run. */
  async refresh(groups: readonly Group[]): Promise<void> {
    for (const member of groups.flat()) await member.restart();
    await Promise.all(groups.map((group) => this.warmUp(group)));
  }
}
