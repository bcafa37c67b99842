import { type Group, Member } from './member.ts';
import type { Player } from './player.ts';
import type { Setting } from './setting.ts';

/** The episodes that are left to run. */
export interface Backlog {
  /** About how many leases they would take on one group. */
  leasesLeft(): number;
  /** Plays episodes on a group until none is left. */
  work(group: Group): Promise<void>;
}

/** A run has so many clients if it can use them, however busy the machine is. */
const fewClients = 12;
/** A group must save this long, half a lease, and the time that it takes to start. */
const leastSavedMs = 1000;

/** The groups of a run. It starts more of them for as long as that saves time, and the machine carries them. */
export class Pool {
  readonly groups: Group[] = [];
  readonly #player: Player;
  readonly #setting: Setting;
  #most: number;
  /** How long the last group took to start. */
  #startMs = 0;

  constructor(player: Player, setting: Setting) {
    this.#player = player;
    this.#setting = setting;
    this.#most = setting.context.control.limitGroups(setting.options.keys);
  }

  /** Puts the clients that the run began with to work, and further groups too. Returns `false` if none of the first can win. */
  async run(backlog: Backlog): Promise<boolean> {
    const { clients, clock, control, healed } = this.#setting.context;
    const done = new AbortController();
    const over = AbortSignal.any([done.signal, healed]);
    const first = this.#groupOf(clients);
    if (!(await this.#player.warmUp(first))) return false;
    this.groups.push(first);
    const working = [backlog.work(first).finally(() => done.abort())];
    for (let started = 1; !over.aborted;) {
      if (!this.#wantsMore(started, backlog)) {
        await clock.sleep(100, over);
        continue;
      }
      const group = await this.#start(started++);
      if (!group) continue;
      const admitted = this.#admit(group);
      working.push(admitted.then((ready) => (ready ? backlog.work(group) : undefined)));
      // A program's copies start only now, and must have taken their memory before there is room for more.
      if (control.programs) await admitted;
    }
    await Promise.all(working);
    return true;
  }

  /** Starts groups until there are this many, if the run may have them. */
  async growTo(count: number): Promise<void> {
    while (this.groups.length < Math.min(count, this.#most) && !this.#setting.context.healed.aborted) {
      const group = await this.#start(this.groups.length);
      if (group) await this.#admit(group);
    }
  }

  /** Call it between episodes. While the machine stalls, all but a few groups rest, for as long as there is work. */
  async restIfBusy(group: Group, hasWork: () => boolean): Promise<void> {
    const { context, leaseMs } = this.#setting;
    const { clock, healed, control } = context;
    if (this.groups.indexOf(group) * group.length < fewClients) return;
    // They come back at different times, so that their first requests do not stall it again.
    while (!this.#isCalm() && hasWork() && !healed.aborted) await clock.sleep(leaseMs * control.random(), healed);
  }

  #isCalm(): boolean {
    const { context, leaseMs } = this.#setting;
    return !context.control.isBusy() && context.clock.now() - this.#player.judge.stalledAt > leaseMs;
  }

  #groupOf(clients: Setting['context']['clients']): Group {
    return clients.map((client) => new Member(client, this.#setting.context.healed));
  }

  #wantsMore(started: number, backlog: Backlog): boolean {
    const { context, leaseMs } = this.#setting;
    const savedMs = (backlog.leasesLeft() * leaseMs) / (started * (started + 1));
    if (started >= this.#most || savedMs < Math.max(this.#startMs, leastSavedMs, leaseMs / 2)) return false;
    return started * context.clients.length < fewClients || (this.#isCalm() && context.control.hasRoom());
  }

  async #start(running: number): Promise<Group | undefined> {
    const { control, clock, healed } = this.#setting.context;
    const beganAt = clock.now();
    try {
      return this.#groupOf(await control.startGroup());
    } catch (error) {
      if (!healed.aborted)
        control.note(`no more than ${running} episodes run at a time, since ${(error as Error).message}`);
      this.#most = running;
      return undefined;
    } finally {
      this.#startMs = clock.now() - beganAt;
    }
  }

  /** A group in which nobody can win, as when the store takes no more connections, gets no episodes. */
  async #admit(group: Group): Promise<boolean> {
    const works = await this.#player.warmUp(group);
    if (works) this.groups.push(group);
    else this.#most = this.groups.length;
    return works;
  }
}
