import { slowShare, troubled } from './judging/calm.ts';
import { recoveryTtls } from './judging/recovers.ts';
import type { Heal } from '../../nemesis/cluster.ts';
import type { WorkloadContext } from '../../workloads/workload.ts';
import type { Client, Completion } from '../../workloads/client.ts';
import { Actor, type Fields } from './actor.ts';
import { LocalClock } from './local-clock.ts';

/** Where one actor after another runs. */
export interface Machine {
  client: Client;
  clock: LocalClock;
  actor?: Actor;
  /** The call to the store that is open. */
  busy?: Promise<void>;
}

/** Starts a process from nothing. `up` records its start, with what else the judge must know of it. */
export type Role = (actor: Actor, up: (fields?: Fields) => void) => void;

/** The processes of a protocol, one on each client. It starts them, and starts them again after a fault. */
export class Participants {
  readonly context: WorkloadContext;
  readonly ttlMs: number;
  readonly #machines: Machine[];
  readonly #timers = new Set<() => void>();
  readonly #open = new Set<Promise<unknown>>();
  readonly #failed = new AbortController();
  #disturbedAt = 0;
  #over = false;
  #serial = 0;

  constructor(context: WorkloadContext) {
    this.context = context;
    this.ttlMs = context.timing.ttlMs;
    this.#machines = context.clients.map((client) => ({ client, clock: new LocalClock(context.clock) }));
  }

  /** Runs the role on every client until the faults have healed, then `finale`, and then until all has been calm. */
  async perform(role: Role, finale?: () => Promise<void>): Promise<void> {
    try {
      for (const machine of this.#machines) this.#cast(machine, role);
      const { clock, healed } = this.context;
      while (!healed.aborted && !this.#failed.signal.aborted) await clock.sleep(this.ttlMs, healed);
      await finale?.();
      await this.settle();
    } finally {
      this.#over = true;
      for (const { actor } of this.#machines) actor?.halt();
      for (const cancel of this.#timers) cancel();
      await Promise.all(this.#open);
    }
    this.#failed.signal.throwIfAborted();
  }

  /** Waits until `done`, or for as much calm as the judge needs to say that it should have been. */
  async settle(done = (): boolean => false): Promise<void> {
    const { clock, hurried, recoveryMs } = this.context;
    const calmMs = (recoveryTtls + 0.5) * this.ttlMs;
    const deadline = clock.now() + recoveryMs + 2 * calmMs;
    this.disturb();
    while (!done() && !hurried.aborted && !this.#failed.signal.aborted) {
      if (clock.now() >= Math.min(deadline, this.#disturbedAt + calmMs)) return;
      await clock.sleep(this.ttlMs / 4, hurried);
    }
  }

  /** Starts the calm afresh. */
  disturb(): void {
    this.#disturbedAt = this.context.clock.now();
  }

  /** Records an event that disturbs the calm. */
  upset(actor: Actor, f: string, fields?: Fields): void {
    actor.log(f, actor.name, fields);
    this.disturb();
  }

  /** A number that this run has not used before. */
  serial(): number {
    return ++this.#serial;
  }

  /** Calls back after `ms` of true time, unless the run is over by then. */
  after(ms: number, callback: () => void): void {
    if (this.#over) return;
    const cancel = this.context.clock.after(Math.max(0, ms), () => {
      this.#timers.delete(cancel);
      callback();
    });
    this.#timers.add(cancel);
  }

  /** Sees a call to its end, which may come after its caller's. */
  async attend(f: string, call: Promise<Completion>): Promise<Completion> {
    const { clock } = this.context;
    const calledAt = clock.now();
    this.#open.add(call);
    const completion = await call;
    this.#open.delete(call);
    const { type: outcome, error } = completion;
    if (troubled({ f, outcome, error }) || clock.now() - calledAt > slowShare * this.ttlMs) this.disturb();
    return completion;
  }

  /** Ends the run with an error of the workload's own. */
  fail(error: unknown): void {
    this.#failed.abort(error);
  }

  #cast(machine: Machine, role: Role): void {
    const start = (): void => {
      machine.actor?.halt();
      const actor = (machine.actor = new Actor(machine, this));
      if (!this.#over) role(actor, (fields) => this.upset(actor, 'up', { ttlMs: this.ttlMs, ...fields }));
    };
    const end = (how: 'crash' | 'shutdown'): Heal => {
      const actor = machine.actor!;
      if (this.#over) return async () => false;
      actor.halt();
      this.upset(actor, 'down', { how });
      if (how === 'shutdown' && actor.farewell) actor.spawn(actor.farewell);
      return async () => {
        start();
        return true;
      };
    };
    machine.client.host({
      crash: () => end('crash'),
      shutDown: () => end('shutdown'),
      drift(slope) {
        const correct = machine.clock.drift(slope);
        return async () => {
          correct();
          return true;
        };
      },
    });
    start();
  }
}
