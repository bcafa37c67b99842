import type { Store } from '../../adapters/contract.ts';
import type { Value } from '../../checker/history/history.ts';
import { isList } from '../../checker/history/values.ts';
import type { Caller, Completion, Request } from '../../workloads/client.ts';
import type { Machine, Participants } from './participants.ts';

export type Fields = Record<string, Value>;

/** What a dead process waits for. Nothing refers to it, so the code that awaits it is collected. */
const never = <Result>(): Promise<Result> => new Promise(() => {});

/**
 * One life of a protocol's process, from its start to its crash or shutdown. Its code waits only through these methods.
 * They do not return while the process is paused, nor ever once it has ended, so that code needs to know of neither,
 * and whatever it does between two waits is one step.
 */
export class Actor implements Caller {
  readonly id: number;
  readonly name: string;
  readonly store: Store;
  readonly ttlMs: number;
  /** What it does on a shutdown, once all else that it was doing has stopped. */
  farewell: (() => Promise<void>) | undefined;
  readonly #machine: Machine;
  readonly #participants: Participants;
  /** Counts how often all that it was doing was cut short. */
  #era = 0;

  constructor(machine: Machine, participants: Participants) {
    this.id = machine.client.id;
    this.name = `c${this.id}`;
    this.store = machine.client.store;
    this.ttlMs = participants.ttlMs;
    this.#machine = machine;
    this.#participants = participants;
  }

  /** Milliseconds on its own clock. */
  now(): number {
    return this.#machine.clock.now();
  }

  sleep(ms: number): Promise<void> {
    return this.#resume(new Promise((wake) => this.#participants.after(this.#machine.clock.lasts(ms), wake)));
  }

  /** Makes a round now, and then at a fixed rate: `phase` of a period after each multiple. A missed round is a stall. */
  every(periodMs: number, phase: number, round: () => Promise<void>): void {
    this.spawn(async () => {
      let due = (Math.floor(this.now() / periodMs) + phase - 1) * periodMs;
      for (;;) {
        const began = this.now();
        await round();
        do due += periodMs;
        while (due <= this.now());
        await this.sleep(due - this.now());
        const ms = Math.round(this.now() - began);
        if (ms > 1.5 * periodMs) this.#participants.upset(this, 'stall', { ms });
      }
    });
  }

  spawn(task: () => Promise<void>): void {
    task().catch((error: unknown) => this.#participants.fail(error));
  }

  /** Records an event of the protocol. */
  log(f: string, key: string, fields: Fields = {}): void {
    this.#machine.client.log({ f, key, value: { node: this.name, ...fields } });
  }

  /** A call to the store. An adapter gets one at a time, even from a process that has just been restarted. */
  async call(request: Request, perform: () => Promise<Completion>): Promise<Completion> {
    const machine = this.#machine;
    while (machine.busy) await this.#resume(machine.busy);
    const done = this.#record(request, perform);
    machine.busy = done.then(() => void (machine.busy = undefined));
    return this.#resume(done);
  }

  /** Makes calls to anything else, which need not wait for the store. */
  readonly direct: Pick<Caller, 'call'> = { call: (request, perform) => this.#resume(this.#record(request, perform)) };

  halt(): void {
    this.#era++;
  }

  #record({ f, key, value }: Request, perform: () => Promise<Completion>): Promise<Completion> {
    const signed =
      typeof value === 'object' && value !== null && !isList(value) ? { node: this.name, ...value } : value;
    return this.#participants.attend(f, this.#machine.client.call({ f, key, value: signed }, perform));
  }

  async #resume<Result>(waiting: Promise<Result>): Promise<Result> {
    const era = this.#era;
    const result = await waiting;
    const paused = this.#machine.client.paused();
    if (paused) await paused;
    return era === this.#era ? result : never();
  }
}
