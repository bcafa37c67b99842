import { setMaxListeners } from 'node:events';
import type { Clock } from './clock.ts';
import type { Cluster } from './cluster.ts';
import type { Effect, Fault, FaultTiming, Strike } from './fault.ts';
import { faultNamed } from './faults.ts';
import { isClient, type Length, msOf, type PlannedFault, singly } from './schedule.ts';
import type { Firing, Triggers } from './trigger.ts';

interface MarkedFault {
  /** Pairs a start with its stop. It counts the run's faults from 1, each part of `a+b` by itself. */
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
  timing: FaultTiming;
  durationMs: number;
  /** Heals the faults in force at once, and skips the rest. */
  interrupted: AbortSignal;
  mark(mark: Mark): void;
  triggers: Triggers;
  /** Says that a fault did not take place as planned, and why. */
  missed(reason: string): void;
  /** Says why a fault could not be injected or healed. */
  failed(reason: string): void;
  /** How many faults the run has had in other schedules. */
  earlier?: number;
  /** Aborts once a rival of the struck client has led. */
  takenOver?: AbortSignal;
  /** Resolves once no rival is still starting. */
  rivalsStarted?(): Promise<void>;
}

type NumberedFault = PlannedFault & { id: number };

/** Splits a list before each item that `begins` a new part. */
function splitBefore<Item>(items: readonly Item[], begins: (item: Item) => boolean): Item[][] {
  const parts: Item[][] = [];
  for (const item of items) {
    if (parts.length === 0 || begins(item)) parts.push([]);
    parts.at(-1)!.push(item);
  }
  return parts;
}

const kindOf = (group: readonly PlannedFault[]): string => group.map(({ fault }) => fault).join('+');

/**
 * Plays one schedule. A fault that counts from the start of the run begins a *sequence*, and sequences run side by
 * side. A sequence is a list of *groups*, one after the other, and the faults of a group overlap.
 */
class SchedulePlayer {
  readonly #nemesis: Nemesis;
  readonly #inForce = new Set<{ fault: Fault; targets: readonly string[] }>();
  /** The kinds of the groups that have been injected so far. */
  readonly #injected = new Set<string>();
  readonly #failed = new AbortController();
  /** Aborts on an interrupt, and when a fault cannot be injected or healed. */
  readonly #stopped: AbortSignal;

  constructor(nemesis: Nemesis) {
    this.#nemesis = nemesis;
    this.#stopped = AbortSignal.any([nemesis.interrupted, this.#failed.signal]);
    setMaxListeners(0, this.#stopped);
  }

  async play(faults: readonly NumberedFault[]): Promise<void> {
    const { cluster, clock, durationMs } = this.#nemesis;
    const sequences = splitBefore(faults, ({ at }) => at !== undefined);
    await Promise.all(sequences.map((sequence) => this.#playSequence(sequence).catch(this.#fail)));
    this.#failed.signal.throwIfAborted();
    await clock.sleep(durationMs - clock.now(), this.#stopped);
    await cluster.servers?.settle(this.#stopped);
  }

  readonly #fail = (error: unknown): undefined => {
    this.#failed.abort(error);
  };

  async #playSequence(sequence: readonly NumberedFault[]): Promise<void> {
    const groups = splitBefore(sequence, ({ overlap }) => !overlap);
    await this.#playInTurn(groups);
    // A few seconds of trouble can keep a trigger from firing, so a kind that never took place gets a second try.
    const firsts = groups.filter((group) => groups.find((other) => kindOf(other) === kindOf(group)) === group);
    await this.#playInTurn(firsts.filter((group) => group[0].optional && !this.#injected.has(kindOf(group))));
  }

  async #playInTurn(groups: readonly NumberedFault[][]): Promise<void> {
    const { cluster, clock, durationMs } = this.#nemesis;
    let timeIsUp = false;
    let rested = this.#restBefore(groups.at(0)?.[0]);
    for (const [position, group] of groups.entries()) {
      await rested;
      if (this.#stopped.aborted) break;
      // Slow restarts can use up the time. Only repeats are left out then, so that each kind is injected once.
      const isRepeat = group[0].optional && this.#injected.has(kindOf(group));
      if (isRepeat && (timeIsUp ||= clock.now() + this.#msOf(group[0].hold) / 2 > durationMs)) continue;
      await this.#playGroup(group, isRepeat ? durationMs : Infinity);

      rested = this.#restBefore(groups.at(position + 1)?.[0]);
      // The cluster cannot be whole while another sequence has a fault of servers in force.
      if ([...this.#inForce].every(({ fault }) => fault.clients)) await cluster.servers?.settle(this.#stopped);
    }
  }

  /** Starts each fault in turn, and returns when all are healed. If one is left out, so are the rest. */
  async #playGroup(group: readonly NumberedFault[], latestMs: number): Promise<void> {
    const healings: Promise<void>[] = [];
    let firing: Firing | undefined;
    let injecting: Promise<(() => Promise<void>) | undefined> | undefined;
    for (const planned of group) {
      // The client that fired a trigger waits for all the faults that start together.
      if (planned.when || this.#msOf(planned.after) > 0) firing?.release();
      if (injecting) await this.#restBefore(planned);
      if (this.#stopped.aborted || (planned.when && !(firing = await this.#firingOf(planned, latestMs)))) break;
      const heal = await (injecting = this.#inject(planned, firing).catch(this.#fail));
      if (!heal) break;
      this.#injected.add(kindOf(group));
      // Finding the leader for the next fault can be slow, and must not undo an overlap that was planned.
      healings.push(
        this.#hold(planned)
          .then(() => injecting)
          .then(heal)
          .catch(this.#fail),
      );
    }
    firing?.release();
    await Promise.all(healings);
  }

  async #hold({ hold, until }: PlannedFault): Promise<void> {
    const { clock, takenOver } = this.#nemesis;
    await clock.sleep(this.#msOf(hold), this.#stopped);
    if (until) await this.#nemesis.rivalsStarted?.();
    if (until && takenOver) await clock.sleep(this.#msOf('2lease'), AbortSignal.any([takenOver, this.#stopped]));
  }

  /** Returns the function that heals the fault, unless it was left out. `firing` is of a trigger of its group. */
  async #inject(planned: NumberedFault, firing: Firing | undefined): Promise<(() => Promise<void>) | undefined> {
    const fault = faultNamed(planned.fault);
    const injection = fault.aim(await this.#strikeOf(fault, planned, firing), planned);
    if ('whyNot' in injection) return this.#leaveOut(fault, injection.whyNot);
    const { description, targets } = injection;
    const occupied = targets.find((target) => this.#isOccupied(target, fault));
    if (occupied) return this.#leaveOut(fault, `another fault held the ${fault.occupies} of ${occupied}`);

    const active = { fault, targets };
    const effect = targets.every(isClient) ? fault.effect : 'servers';
    const marked = { id: planned.id, fault: fault.name, effect, description, targets };
    this.#inForce.add(active);
    this.#nemesis.mark({ f: 'start', ...marked });
    const heal = await injection.inject();
    return async () => {
      this.#nemesis.mark({ f: 'stop', ...marked, landed: await heal() });
      this.#inForce.delete(active);
    };
  }

  /** Finds who is in each role now. A role passes over a target that an overlapping fault occupies. */
  async #strikeOf(fault: Fault, planned: PlannedFault, firing: Firing | undefined): Promise<Strike> {
    const client = firing?.client;
    const { cluster, clock, timing, triggers } = this.#nemesis;
    const { servers } = cluster;
    const freeAmong = (names: readonly string[]): readonly string[] => {
      const free = names.filter((name) => !this.#isOccupied(name, fault));
      return free.length > 0 ? free : names;
    };
    const half = freeAmong(cluster.clients.map(({ name }) => name)).slice(0, Math.ceil(cluster.clients.length / 2));
    const takesClient = fault.clients && client !== undefined && !this.#isOccupied(client, fault);
    const { on = takesClient ? [client] : [...(fault.nodes ? ['leader'] : []), ...(fault.clients ? half : [])] } =
      planned;

    const all = servers?.nodes ?? [];
    const strikesAll = fault.nodes?.count === 'all';
    const leader = strikesAll || on.every(isClient) ? undefined : await servers?.leader();
    const asLeader = on.includes('leader') && freeAmong([leader ?? [], all].flat())[0];
    return {
      nodes: all.filter((node) => strikesAll || on.includes(node) || node === asLeader),
      clients: cluster.clients.filter(({ name }) => on.includes(name)),
      place: on.length === 1 && on[0] === client ? firing?.place : undefined,
      leader,
      servers,
      clock,
      ttlMs: Math.max(timing.ttlMs, triggers.longestLeaseMs),
    };
  }

  #leaveOut({ name }: Fault, reason: string): undefined {
    this.#nemesis.missed(`${name} was left out: ${reason}`);
  }

  async #restBefore(planned: PlannedFault | undefined): Promise<void> {
    const restMs = this.#msOf(planned?.at ?? planned?.after);
    if (restMs > 0) await this.#nemesis.clock.sleep(restMs, this.#stopped);
  }

  #msOf(length: Length | undefined): number {
    return msOf(length, this.#nemesis.timing, this.#nemesis.triggers.longestLeaseMs);
  }

  #isOccupied(target: string, { occupies }: Fault): boolean {
    if (occupies === undefined) return false;
    return [...this.#inForce].some(({ fault, targets }) => fault.occupies === occupies && targets.includes(target));
  }

  async #firingOf({ fault, when, within = '20ttl', optional }: PlannedFault, latestMs: number) {
    const { clock, triggers } = this.#nemesis;
    const fired = new AbortController();
    let firing: Firing | undefined;
    const disarm = triggers.arm(when!, (made) => {
      firing = made;
      fired.abort();
    });
    const waitMs = Math.min(this.#msOf(within), latestMs - clock.now());
    await clock.sleep(waitMs, AbortSignal.any([fired.signal, this.#stopped]));
    disarm();
    if (!firing && !optional)
      this.#nemesis.missed(`the trigger of ${fault} never fired: no event matched ${JSON.stringify(when)}`);
    if (!firing || when!.age === undefined) return firing;
    firing.release();
    await clock.sleep(this.#msOf(when!.age as Length), this.#stopped);
    return this.#stopped.aborted ? undefined : { ...firing, place: undefined };
  }
}

/**
 * Plays a schedule, and returns when the time is up and all is healed. If a fault cannot be injected or healed, or a
 * server dies, the other faults are healed and `failed` is told why.
 */
export async function play(faults: readonly PlannedFault[], nemesis: Nemesis): Promise<void> {
  const { earlier = 0 } = nemesis;
  const numbered = faults.flatMap(singly).map((planned, at) => ({ ...planned, id: earlier + at + 1 }));
  try {
    await new SchedulePlayer(nemesis).play(numbered);
  } catch (error) {
    const description = (error as Error).message;
    nemesis.failed(`the run went wrong: ${description}`);
    // To a judge this is a fault that never heals, so the store is not blamed for failing to recover.
    const { servers, clients } = nemesis.cluster;
    const targets = [...(servers?.nodes ?? []), ...clients.map(({ name }) => name)];
    nemesis.mark({
      f: 'start',
      id: earlier + numbered.length + 1,
      fault: 'run-error',
      effect: 'servers',
      description,
      targets,
    });
  }
}
