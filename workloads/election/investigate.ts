// What follows an episode that did not simply pass: repeating it, confirming its violation, and shortening its fault.
import type { Task } from './enumerate.ts';
import type { Group } from './member.ts';
import type { Occasion, Played, Player } from './player.ts';
import type { Setting } from './setting.ts';

const mostRepeats = { doubtful: 3, unfinished: 2, missed: 2 };
/** Each halves what is unknown of the shortest fault. A fault of servers takes far longer to try. */
const bisections = { ofClients: 3, ofServers: 2 };
/** A fault of fewer leases than this is a single event, with no length to speak of. */
const momentary = 0.3;

export class Investigator {
  readonly #player: Player;
  readonly #setting: Setting;
  /** The kinds of violation that have been seen, alone and with the faults of their episodes. */
  readonly #seen = new Set<string>();
  /** The episode that each group played last. */
  readonly #previous = new Map<Group, Played>();

  constructor(player: Player, setting: Setting) {
    this.#player = player;
    this.#setting = setting;
  }

  /** Plays a task, and again on the same clients while its outcome is open. Returns the last play of each script. */
  async settle(task: Task, groups: readonly Group[], occasion: Occasion): Promise<Played[]> {
    const firsts = await this.#player.play(task, groups, occasion);
    const lasts = [...firsts];
    for (let repeats = 0; !this.#setting.context.healed.aborted; repeats++) {
      const open = [...lasts.keys()].filter((at) => {
        // A repeat that stalled clears no doubt.
        const { outcome, stalled } = lasts[at];
        const now = outcome === 'passed' && stalled && firsts[at].outcome === 'doubtful' ? 'doubtful' : outcome;
        return now !== 'passed' && now !== 'broken' && repeats < mostRepeats[now];
      });
      if (open.length === 0) break;
      const again = { ...firsts[0].task, scripts: open.map((at) => firsts[0].task.scripts[at]) };
      const of = open.map((at) => occasion.of?.[at] ?? firsts[at].key);
      const played = await this.#player.play(
        again,
        open.map((at) => groups[at]),
        { purpose: 'repeat', of },
      );
      for (const [position, at] of open.entries()) lasts[at] = { ...played[position], task: firsts[0].task };
    }
    return lasts;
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
    const recurs = shows(await this.#player.play(task, groups, { purpose: 'confirm', of }));
    if (!recurs && earlier && !earlier.task.wholeRun && goOn()) {
      await this.refresh(groups);
      await this.#player.play(earlier.task, groups, { purpose: 'confirm', of: [earlier.of ?? earlier.key] });
      await this.#player.play(task, groups, { purpose: 'confirm', of, after: earlier });
    }

    if (!recurs || newKinds.length === 0 || faultMs < momentary * this.#setting.leaseMs) return;
    const steps = task.faults.some(control.strikesServers) ? bisections.ofServers : bisections.ofClients;
    let [harmlessMs, harmfulMs] = [0, faultMs];
    for (let step = 0; step < steps && goOn(); step++) {
      const ms = Math.round((harmlessMs + harmfulMs) / 2);
      const faults = task.faults.with(-1, { ...task.faults.at(-1)!, hold: `${ms}ms`, until: undefined });
      if (shows(await this.#player.play({ ...task, faults }, groups, { purpose: 'shorten', of }))) harmfulMs = ms;
      else harmlessMs = ms;
    }
  }

  /** Gives the groups new processes, as at the start of a run. */
  async refresh(groups: readonly Group[]): Promise<void> {
    for (const member of groups.flat()) await member.restart();
    await Promise.all(groups.map((group) => this.#player.warmUp(group)));
  }
}
