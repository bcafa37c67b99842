import type { Store } from '../../adapters/contract.ts';
import type { Value } from '../../checker/history/history.ts';
import { isList } from '../../checker/history/values.ts';
import type { Caller, Client, Completion, Request } from '../../workloads/client.ts';
import type { LocalClock } from './local-clock.ts';

/** The value of a protocol's event. */
export type EventValue = Record<string, Value>;

/** What outlasts a crash. After each restart, a new actor runs on the same machine. */
export interface Machine {
  client: Client;
  clock: LocalClock;
  /** Settles when the machine's open call to the store ends. */
  openCall?: Promise<void>;
}

/** What an actor needs from the code that starts and stops it. */
export interface ActorRuntime {
  ttlMs: number;
  /** Calls back after `ms` of true time, unless the run is over by then. */
  after(ms: number, callback: () => void): void;
  /** Waits for a call, and keeps the run open until it ends, even if its caller has crashed. */
  track(f: string, call: Promise<Completion>): Promise<Completion>;
  /** Notes that the system is not stable now, so that the final round waits longer. */
  markUnstable(): void;
  /** Ends the run with an error, which is a bug in the protocol's code. */
  fail(error: unknown): void;
}

/** A halted actor waits on this promise. Nothing refers to it, so the code that awaits it is garbage-collected. */
const never = <Result>(): Promise<Result> => new Promise(() => {});

/**
 * One process of a protocol, from its start to its crash or shutdown.
 *
 * A protocol's code waits only through these methods. They do not return while the process is paused, and they never
 * return after it has ended. So that code needs no checks for pauses or crashes, and whatever it does between two
 * waits is atomic.
 */
export class Actor implements Caller {
  readonly id: number;
  readonly name: string;
  readonly store: Store;
  readonly ttlMs: number;
  /** Runs on a graceful shutdown, after the actor's other tasks have been stopped. */
  onShutdown: (() => Promise<void>) | undefined;
  readonly #machine: Machine;
  readonly #runtime: ActorRuntime;
  /** A wait returns only if this count has not changed since the wait began. */
  #timesHalted = 0;

  constructor(machine: Machine, runtime: ActorRuntime) {
    this.id = machine.client.id;
    this.name = `c${this.id}`;
    this.store = machine.client.store;
    this.ttlMs = runtime.ttlMs;
    this.#machine = machine;
    this.#runtime = runtime;
  }

  /** Milliseconds on its own clock. */
  now(): number {
    return this.#machine.clock.now();
  }

  sleep(ms: number): Promise<void> {
    return this.#resume(new Promise((wake) => this.#runtime.after(this.#machine.clock.trueDuration(ms), wake)));
  }

  /**
   * Runs `tick` now, and then once in every period. `phase`, from 0 to 1, says where in the period it starts. A tick
   * that is missed is recorded as a `stall`.
   */
  every(periodMs: number, phase: number, tick: () => Promise<void>): void {
    this.spawn(async () => {
      let due = (Math.floor(this.now() / periodMs) + phase - 1) * periodMs;
      for (;;) {
        const began = this.now();
        await tick();
        do due += periodMs;
        while (due <= this.now());
        await this.sleep(due - this.now());
        const ms = Math.round(this.now() - began);
        if (ms > 1.5 * periodMs) this.logLifecycle('stall', { ms });
      }
    });
  }

  spawn(task: () => Promise<void>): void {
    task().catch((error: unknown) => this.#runtime.fail(error));
  }

  /** Records an event of the protocol. */
  log(f: string, key: string, value: EventValue = {}): void {
    this.#machine.client.log({ f, key, value: { node: this.name, ...value } });
  }

  /** Records that the process started, ended or fell behind. Each of these ends a stable period. */
  logLifecycle(f: 'up' | 'down' | 'stall', value: EventValue): void {
    this.log(f, this.name, value);
    this.#runtime.markUnstable();
  }

  /** Calls the store. An adapter gets one call at a time, so a restarted process waits for its predecessor's call. */
  async call(request: Request, perform: () => Promise<Completion>): Promise<Completion> {
    const machine = this.#machine;
    while (machine.openCall) await this.#resume(machine.openCall);
    const done = this.#record(request, perform);
    machine.openCall = done.then(() => void (machine.openCall = undefined));
    return this.#resume(done);
  }

  /** Calls something other than the store, such as a worker. These calls do not wait for the store's. */
  readonly direct: Pick<Caller, 'call'> = { call: (request, perform) => this.#resume(this.#record(request, perform)) };

  /** Stops every task that the actor is running now. */
  halt(): void {
    this.#timesHalted++;
  }

  #record({ f, key, value }: Request, perform: () => Promise<Completion>): Promise<Completion> {
    const withNode =
      typeof value === 'object' && value !== null && !isList(value) ? { node: this.name, ...value } : value;
    return this.#runtime.track(f, this.#machine.client.call({ f, key, value: withNode }, perform));
  }

  async #resume<Result>(waiting: Promise<Result>): Promise<Result> {
    const timesHalted = this.#timesHalted;
    const result = await waiting;
    const paused = this.#machine.client.paused();
    if (paused) await paused;
    return timesHalted === this.#timesHalted ? result : never();
  }
}
