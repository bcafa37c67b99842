import type { Heal } from '../../nemesis/cluster.ts';
import type { Completion } from '../../workloads/client.ts';
import type { WorkloadContext } from '../../workloads/workload.ts';
import { Actor, type ActorRuntime, type EventValue, type Machine } from './actor.ts';
import { recoveryTtls } from './judging/recovers.ts';
import { isStoreFailure, slowCallTtls } from './judging/stability.ts';
import { LocalClock } from './local-clock.ts';

/** Starts a process with no state. It calls `logUp` once, with anything else that the judge must know about it. */
export type StartActor = (actor: Actor, logUp: (value?: EventValue) => void) => void;

/** The processes of a protocol, one on each client. It starts them, and restarts them after a crash or a shutdown. */
export class Participants implements ActorRuntime {
  readonly context: WorkloadContext;
  readonly ttlMs: number;
  /** The latest actor of each machine. */
  readonly #actors = new Map<Machine, Actor>();
  readonly #timers = new Set<() => void>();
  readonly #openCalls = new Set<Promise<unknown>>();
  readonly #failed = new AbortController();
  #stableSince = 0;
  #over = false;
  #serial = 0;

  constructor(context: WorkloadContext) {
    this.context = context;
    this.ttlMs = context.timing.ttlMs;
  }

  /** Runs an actor on every client until the faults have healed, then `finalRound`, and then a stable period. */
  async run(startActor: StartActor, finalRound?: () => Promise<void>): Promise<void> {
    try {
      const { clients, clock, healed } = this.context;
      for (const client of clients) this.#keepRunning({ client, clock: new LocalClock(clock) }, startActor);
      while (!healed.aborted && !this.#failed.signal.aborted) await clock.sleep(this.ttlMs, healed);
      await finalRound?.();
      await this.settle();
    } finally {
      this.#over = true;
      for (const actor of this.#actors.values()) actor.halt();
      for (const cancel of this.#timers) cancel();
      await Promise.all(this.#openCalls);
    }
    this.#failed.signal.throwIfAborted();
  }

  /** Waits until `done` is true, or until the system has been stable for so long that the judge can blame it. */
  async settle(done = (): boolean => false): Promise<void> {
    const { clock, stopNow, recoveryMs } = this.context;
    const stableMs = (recoveryTtls + 0.5) * this.ttlMs;
    const deadline = clock.now() + recoveryMs + 2 * stableMs;
    this.markUnstable();
    while (!done() && !stopNow.aborted && !this.#failed.signal.aborted) {
      if (clock.now() >= Math.min(deadline, this.#stableSince + stableMs)) return;
      await clock.sleep(this.ttlMs / 4, stopNow);
    }
  }

  /** A number that this run has not used before. */
  serial(): number {
    return ++this.#serial;
  }

  markUnstable(): void {
    this.#stableSince = this.context.clock.now();
  }

  after(ms: number, callback: () => void): void {
    if (this.#over) return;
    const cancel = this.context.clock.after(Math.max(0, ms), () => {
      this.#timers.delete(cancel);
      callback();
    });
    this.#timers.add(cancel);
  }

  async track(f: string, call: Promise<Completion>): Promise<Completion> {
    const { clock } = this.context;
    const calledAt = clock.now();
    this.#openCalls.add(call);
    const completion = await call;
    this.#openCalls.delete(call);
    const { type: outcome, error } = completion;
    const slow = clock.now() - calledAt > slowCallTtls * this.ttlMs;
    if (slow || isStoreFailure({ f, outcome, error })) this.markUnstable();
    return completion;
  }

  fail(error: unknown): void {
    this.#failed.abort(error);
  }

  /** Starts the machine's first actor, and lets the nemesis crash it, shut it down and change its clock. */
  #keepRunning(machine: Machine, startActor: StartActor): void {
    const start = (): void => {
      this.#actors.get(machine)?.halt();
      const actor = new Actor(machine, this);
      this.#actors.set(machine, actor);
      if (!this.#over) startActor(actor, (value) => actor.logLifecycle('up', { ttlMs: this.ttlMs, ...value }));
    };
    const end = (how: 'crash' | 'shutdown'): Heal => {
      const actor = this.#actors.get(machine)!;
      if (this.#over) return async () => false;
      actor.halt();
      actor.logLifecycle('down', { how });
      if (how === 'shutdown' && actor.onShutdown) actor.spawn(actor.onShutdown);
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
