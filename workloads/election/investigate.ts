// What follows an episode with a violation: confirming that, and shortening its fault.
import type { Group } from './member.ts';
import type { Played } from './player.ts';
import type { Repeater } from './repeat.ts';
import type { Setting } from './setting.ts';

/** Each halves what is unknown of the shortest fault. A fault of servers takes far longer to try. */
const bisections = { ofClients: 3, ofServers: 2 };
/** A fault of fewer leases than this is a single event, with no length to speak of. */
const momentary = 0.3;

export class Investigator {
  readonly #repeater: Repeater;
  readonly #setting: Setting;
  /** The kinds of violation that have been seen, alone and with the faults of their episodes. */
  readonly #seen = new Set<string>();
  /** The episode that each group played last. */
  readonly #previous = new Map<Group, Played>();

  constructor(repeater: Repeater, setting: Setting) {
    this.#repeater = repeater;
    this.#setting = setting;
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
    const recurs = shows(await this.#repeater.settle(task, groups, { purpose: 'confirm', of }));
    if (!recurs && earlier && !earlier.task.wholeRun && goOn()) {
      await this.refresh(groups);
      await this.#repeater.settle(earlier.task, groups, { purpose: 'confirm', of: [earlier.of ?? earlier.key] });
      await this.#repeater.settle(task, groups, { purpose: 'confirm', of, after: earlier });
    }

    if (!recurs || newKinds.length === 0 || faultMs < momentary * this.#setting.leaseMs) return;
    const steps = task.faults.some(control.strikesServers) ? bisections.ofServers : bisections.ofClients;
    let [harmlessMs, harmfulMs] = [0, faultMs];
    for (let step = 0; step < steps && goOn(); step++) {
      const ms = Math.round((harmlessMs + harmfulMs) / 2);
      const faults = task.faults.with(-1, { ...task.faults.at(-1)!, hold: `${ms}ms`, until: undefined });
      if (shows(await this.#repeater.settle({ ...task, faults }, groups, { purpose: 'shorten', of }))) harmfulMs = ms;
      else harmlessMs = ms;
    }
  }

  /** Gives the groups new processes, as at the start of a run. */
  async refresh(groups: readonly Group[]): Promise<void> {
    for (const member of groups.flat()) await member.restart();
    await Promise.all(groups.map((group) => this.#repeater.warmUp(group)));
  }
}
