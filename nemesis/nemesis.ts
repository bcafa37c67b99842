import { setMaxListeners } from 'node:events';
import type { Clock } from './clock.ts';
import type { Cluster } from './cluster.ts';
import { type Effect, type Fault, actsOnServers, takesClients } from './fault.ts';
import { faultNamed } from './faults.ts';
import type { ScheduledFault } from './schedule.ts';
import type { Firing, Triggers } from './trigger.ts';

interface MarkedFault {
  /** Pairs a start with its stop. It is the fault's position in the schedule, from 1. */
  id: number;
  fault: string;
  effect: Effect;
  description: string;
  targets: readonly string[];
}

/** What goes into the history. A fault lies wholly between its two marks. */
export type Mark = ({ f: 'start' } & MarkedFault) | ({ f: 'stop'; landed: boolean } & MarkedFault);

export interface Nemesis {
  cluster: Cluster;
  clock: Clock;
  /** The run's TTL, by which faults scale their delays. */
  ttlMs: number;
  durationMs: number;
  /** Heals the faults in force at once, and skips the rest. */
  interrupted: AbortSignal;
  mark(mark: Mark): void;
  triggers: Triggers;
  /** Says that a fault did not take place as planned, and why. */
  missed(reason: string): void;
}

type NumberedFault = ScheduledFault & { id: number };

interface LaterFaults {
  /** The first of them is in force. */
  started: Promise<void>;
  healed: Promise<void>;
}

/** Splits a list before each item that `begins` a new part. */
function splitBefore<Item>(items: readonly Item[], begins: (item: Item) => boolean): Item[][] {
  const parts: Item[][] = [];
  for (const item of items) {
    if (parts.length === 0 || begins(item)) parts.push([]);
    parts.at(-1)!.push(item);
  }
  return parts;
}

/**
 * Plays one schedule. A fault that counts from the start of the run begins a *sequence*, and sequences run side by
 * side. A sequence is a list of *groups*, one after the other, and the faults of a group overlap.
 */
class SchedulePlayer {
  readonly #nemesis: Nemesis;
  readonly #inForce = new Set<{ fault: Fault; targets: readonly string[] }>();
  /** The names of the faults that have been injected so far. */
  readonly #injected = new Set<string>();
  readonly #failed = new AbortController();
  /** Aborts on an interrupt, and when a fault cannot be injected or healed. */
  readonly #stopped: AbortSignal;

  constructor(nemesis: Nemesis) {
    this.#nemesis = nemesis;
    this.#stopped = AbortSignal.any([nemesis.interrupted, this.#failed.signal]);
    setMaxListeners(0, this.#stopped);
  }

  async play(schedule: readonly ScheduledFault[]): Promise<void> {
    const { cluster, clock, durationMs } = this.#nemesis;
    const numbered = schedule.map((scheduled, at) => ({ ...scheduled, id: at + 1 }));
    const sequences = splitBefore(numbered, ({ from }) => from === 'run-start');
    await Promise.all(sequences.map((sequence) => this.#playSequence(sequence).catch(this.#fail)));
    this.#failed.signal.throwIfAborted();
    await clock.sleep(durationMs - clock.now(), this.#stopped);
    await cluster.servers?.settle(this.#stopped);
  }

  readonly #fail = (error: unknown): void => this.#failed.abort(error);

  async #playSequence(sequence: readonly NumberedFault[]): Promise<void> {
    const groups = splitBefore(sequence, ({ from }) => from !== 'previous-start');
    await this.#playInTurn(groups);
    // A few seconds of trouble can keep a trigger from firing, so a fault that never took place gets a second try.
    const isMissing = ({ fault, round, trigger }: NumberedFault) =>
      round === 0 && trigger?.optional && !this.#injected.has(fault);
    const missing = groups.filter(([first]) => isMissing(first));
    if (missing.length > 0) await this.#playInTurn(missing);
  }

  async #playInTurn(groups: readonly NumberedFault[][]): Promise<void> {
    const { cluster, clock, durationMs } = this.#nemesis;
    let timeIsUp = false;
    let rested = clock.sleep(this.#restMs(groups[0][0]), this.#stopped);
    for (const [position, group] of groups.entries()) {
      await rested;
      const [{ round, holdMs }] = group;
      // Slow restarts can use up the time. The first round is played even so, since it injects every fault once.
      timeIsUp ||= round > 0 && clock.now() + holdMs / 2 > durationMs;
      if (this.#stopped.aborted) break;
      if (timeIsUp && round > 0) continue;
      await this.#playGroup(group);

      rested = clock.sleep(this.#restMs(groups[position + 1]?.[0]), this.#stopped);
      // The cluster cannot be whole while another sequence has a fault of servers in force.
      if (![...this.#inForce].some(({ fault }) => actsOnServers(fault))) await cluster.servers?.settle(this.#stopped);
    }
  }

  /**
   * Injects the first fault, holds it and heals it, and meanwhile does the same for the rest. If the first is left out,
   * so are the rest. `earlierClient` fired an earlier trigger of the group, and `onStart` is called once the first is in force.
   */
  async #playGroup([scheduled, ...rest]: readonly NumberedFault[], earlierClient?: string, onStart?: () => void) {
    const { id, trigger } = scheduled;
    let firing: Firing | undefined;
    let others: LaterFaults | undefined;
    try {
      const fault = faultNamed(scheduled.fault);
      firing = trigger && (await this.#firingOf(trigger, scheduled));
      if (trigger && !firing) return;
      const client = firing?.client ?? earlierClient;
      const injection = await this.#aim(fault, scheduled, client);
      if ('whyNot' in injection) return this.#leaveOut(fault, injection.whyNot);
      const { description, targets } = injection;
      const occupied = targets.find((target) => this.#isOccupied(target, fault));
      if (occupied) return this.#leaveOut(fault, `another fault held the ${fault.occupies} of ${occupied}`);

      const active = { fault, targets };
      const strikesNode = targets.some((target) => this.#nemesis.cluster.servers?.nodes.includes(target));
      const marked = { id, fault: fault.name, effect: strikesNode ? 'servers' : fault.effect, description, targets };
      this.#inForce.add(active);
      this.#injected.add(fault.name);
      this.#nemesis.mark({ f: 'start', ...marked });
      const heal = await injection.inject();

      const nextAfterMs = rest.length > 0 && !rest[0].trigger ? rest[0].restMs : Infinity;
      if (rest.length > 0) others = this.#playLater(rest, client);
      // The client that fired the trigger waits for all the faults that start together.
      if (nextAfterMs === 0) await others?.started;
      firing?.release();
      onStart?.();
      const holdMs = this.#atLeast(scheduled.holdMs, scheduled.leases?.hold);
      await this.#nemesis.clock.sleep(holdMs, this.#stopped);
      // Finding the leader can be slow, and must not undo an overlap that was planned.
      if (nextAfterMs < holdMs) await others?.started;
      this.#nemesis.mark({ f: 'stop', ...marked, landed: await heal() });
      this.#inForce.delete(active);
    } catch (error) {
      this.#fail(error);
    } finally {
      firing?.release();
      onStart?.();
      if (others) await others.healed;
    }
  }

  /** Plays the rest of a group, after the wait that its first fault asks for. */
  #playLater(group: readonly NumberedFault[], client: string | undefined): LaterFaults {
    let onStart!: () => void;
    const started = new Promise<void>((resolve) => (onStart = resolve));
    const healed = this.#nemesis.clock
      .sleep(this.#restMs(group[0]), this.#stopped)
      .then(() => (this.#stopped.aborted ? onStart() : this.#playGroup(group, client, onStart)));
    return { started, healed };
  }

  /** A fault of clients that names no targets goes to the client that fired a trigger, if that one is free for it. */
  #aim(fault: Fault, scheduled: ScheduledFault, client: string | undefined): ReturnType<Fault['aim']> {
    const { cluster, clock, ttlMs } = this.#nemesis;
    const isOccupied = (target: string): boolean => this.#isOccupied(target, fault);
    const takesClient = client !== undefined && takesClients(fault) && !isOccupied(client);
    const targets = scheduled.targets ?? (takesClient ? [client] : undefined);
    return fault.aim({ ...cluster, clock, ttlMs: this.#atLeast(ttlMs, 1), isOccupied }, { ...scheduled, targets });
  }

  #leaveOut({ name }: Fault, reason: string): void {
    this.#nemesis.missed(`${name} was left out: ${reason}`);
  }

  #restMs(scheduled: ScheduledFault | undefined): number {
    return scheduled ? this.#atLeast(scheduled.restMs, scheduled.leases?.rest) : 0;
  }

  #atLeast(ms: number, leases = 0): number {
    return Math.max(ms, leases * this.#nemesis.triggers.longestLeaseMs);
  }

  #isOccupied(target: string, { occupies }: Fault): boolean {
    if (occupies === undefined) return false;
    return [...this.#inForce].some(({ fault, targets }) => fault.occupies === occupies && targets.includes(target));
  }

  async #firingOf(
    { when, withinMs, optional }: NonNullable<ScheduledFault['trigger']>,
    { fault, round, leases }: ScheduledFault,
  ): Promise<Firing | undefined> {
    const { clock, triggers, durationMs } = this.#nemesis;
    const fired = new AbortController();
    let firing: Firing | undefined;
    const disarm = triggers.arm(when, (made) => {
      firing = made;
      fired.abort();
    });
    const waitMs = Math.min(this.#atLeast(withinMs, leases?.within), round > 0 ? durationMs - clock.now() : Infinity);
    await clock.sleep(waitMs, AbortSignal.any([fired.signal, this.#stopped]));
    disarm();
    if (!firing && !optional)
      this.#nemesis.missed(`the trigger of ${fault} never fired: no event matched ${JSON.stringify(when)}`);
    return firing;
  }
}

/**
 * Plays a schedule, and returns when the time is up and all is healed. If a fault cannot be injected or healed, or a
 * server dies, the other faults are healed and `missed` is told why.
 */
export async function play(schedule: readonly ScheduledFault[], nemesis: Nemesis): Promise<void> {
  try {
    await new SchedulePlayer(nemesis).play(schedule);
  } catch (error) {
    const description = (error as Error).message;
    nemesis.missed(`the run went wrong: ${description}`);
    // To a judge this is a fault that never heals, so the store is not blamed for failing to recover.
    const { servers, clients } = nemesis.cluster;
    const targets = [...(servers?.nodes ?? []), ...clients.map(({ name }) => name)];
    nemesis.mark({ f: 'start', id: schedule.length + 1, fault: 'run-error', effect: 'servers', description, targets });
  }
}
