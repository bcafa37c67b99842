import { type Group, Member } from './member.ts';
import type { Setting } from './setting.ts';
import type { Throttle } from './throttle.ts';

/** The episodes that are left to run. */
export interface Backlog {
  /** About how many leases they would take on one group. */
  leasesLeft(): number;
  /** Gives each client of a group one brief term. Returns whether any of them won. */
  warmUp(group: Group): Promise<boolean>;
  /** Plays episodes on a group until none is left. */
  work(group: Group): Promise<void>;
}

/** A run has so many groups if it can use them, however busy the machine is. */
const fewGroups = 4;
/** A group must save this long, half a lease, and the time that it takes to start. */
const leastSavedMs = 1000;

/** The groups of a run. It starts more of them for as long as that saves time, and the machine carries them. */
export class Pool {
  readonly groups: Group[] = [];
  readonly #backlog: Backlog;
  readonly #throttle: Throttle;
  readonly #setting: Setting;
  #most: number;
  /** How long the last group took to start. */
  #startMs = 0;

  constructor(backlog: Backlog, throttle: Throttle, setting: Setting) {
    this.#backlog = backlog;
    this.#throttle = throttle;
    this.#setting = setting;
    this.#most = setting.context.control.limitGroups(setting.options.keys);
  }

  /** Puts the clients that the run began with to work, and further groups too. Returns `false` if none of the first can win. */
  async run(): Promise<boolean> {
    const backlog = this.#backlog;
    const { clients, clock, control, healed } = this.#setting.context;
    const done = new AbortController();
    const over = AbortSignal.any([done.signal, healed]);
    const first = this.#groupOf(clients);
    if (!(await backlog.warmUp(first))) return false;
    this.groups.push(first);
    const working = [backlog.work(first).finally(() => done.abort())];
    for (let started = 1; !over.aborted;) {
      if (!this.#wantsMore(started)) {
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

  #groupOf(clients: Setting['context']['clients']): Group {
    return clients.map((client) => new Member(client, this.#setting.context.healed));
  }

  #wantsMore(started: number): boolean {
    const { context, leaseMs } = this.#setting;
    const savedMs = (this.#backlog.leasesLeft() * leaseMs) / (started * (started + 1));
    if (started >= this.#most || savedMs < Math.max(this.#startMs, leastSavedMs, leaseMs / 2)) return false;
    return started < fewGroups || (!this.#throttle.isHoldingBack && context.control.hasRoom());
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
    const works = await this.#backlog.warmUp(group);
    if (works) this.groups.push(group);
    else this.#most = this.groups.length;
    return works;
  }
}
