import { NotApplied, type Store } from '../../../adapters/contract.ts';
import type { Event } from '../../../checker/history/history.ts';
import type { Clock } from '../../../nemesis/clock.ts';
import type { ActorHandle, Heal } from '../../../nemesis/cluster.ts';
import type { Tripwire } from '../../../nemesis/trigger.ts';
import type { Client, Completion, Request } from '../../../workloads/client.ts';
import type { Recorder } from './recorder.ts';

export interface Recording {
  recorder: Recorder;
  tripwire?: Tripwire;
  clock: Clock;
  clients: number;
  /** How long a call may stay open, whatever the adapter does. */
  patienceMs: number;
  /** Takes out of an error's message what must stay out of the history. */
  scrub(message: string): string;
}

const longestError = 200;

/** A client whose every call goes into the history, and that the nemesis can pause. */
export class RecordedClient implements Client {
  readonly id: number;
  readonly store: Store;
  readonly name: string;
  actor: ActorHandle | undefined;
  readonly #recording: Recording;
  /** Its processes that have no call open and have not retired, and how many it has had. */
  readonly #idle: number[] = [];
  #processes = 0;
  /** What waits for the pause to end. Present only during one. */
  #frozen: (() => void)[] | undefined;

  constructor(id: number, store: Store, recording: Recording) {
    this.id = id;
    this.store = store;
    this.#recording = recording;
    this.name = `c${id}`;
  }

  async call({ f, key, value }: Request, perform: () => Promise<Completion>): Promise<Completion> {
    // Without a pause, nothing may come between a workload's look at its lease and the call that relies on it.
    if (this.#frozen) await this.#thawed(this.#frozen);
    const process = this.#idle.pop() ?? this.id + 2 * this.#recording.clients * this.#processes++;
    const strikingCall = this.#record({ process, type: 'invoke', f, key, value });
    if (strikingCall) await strikingCall.then(() => this.paused());
    const completion = await this.#attempt(perform);
    if (this.#frozen) await this.#thawed(this.#frozen);
    const strikingReturn = this.#record({ process, f, key, value, ...completion });
    // The call may still take effect, so its process can never make another.
    if (completion.type !== 'info') this.#idle.push(process);
    if (strikingReturn) await strikingReturn;
    return completion;
  }

  observe(request: Request): void {
    if (this.#frozen) this.#frozen.push(() => this.observe(request));
    else this.log(request);
  }

  log({ f, key, value }: Request): void {
    const process = this.id + this.#recording.clients;
    for (const type of ['invoke', 'ok'] as const) void this.#record({ process, type, f, key, value });
  }

  paused(): Promise<void> | undefined {
    return this.#frozen && this.#thawed(this.#frozen);
  }

  host(actor: ActorHandle): void {
    this.actor = actor;
  }

  async startElector(): Promise<undefined> {
    throw new Error('electors cannot be started yet');
  }

  /** The pause has landed if the client had anything to do meanwhile, or has a process that was stopped. */
  pause(resumeProcess?: Heal): Heal {
    const waiting: (() => void)[] = (this.#frozen = []);
    return async () => {
      const stopped = resumeProcess?.();
      this.#frozen = undefined;
      for (const resume of waiting) resume();
      return stopped ?? waiting.length > 0;
    };
  }

  /** If the event fires a trigger, answers the moment at which its fault is in force. */
  #record(event: Event): Promise<void> | undefined {
    this.#recording.recorder.record(event);
    return this.#recording.tripwire?.see(this.name, event);
  }

  #thawed(waiting: (() => void)[]): Promise<void> {
    return new Promise((resume) => waiting.push(resume));
  }

  async #attempt(perform: () => Promise<Completion>): Promise<Completion> {
    const { clock, patienceMs } = this.#recording;
    let cancel = (): void => {};
    try {
      return await new Promise<Completion>((resolve, reject) => {
        cancel = clock.after(patienceMs, () => reject(new Error(`no answer within ${patienceMs} ms`)));
        perform().then(resolve, reject);
      });
    } catch (error) {
      const message = this.#recording.scrub(error instanceof Error ? error.message : String(error));
      return { type: error instanceof NotApplied ? 'fail' : 'info', error: message.slice(0, longestError) };
    } finally {
      cancel();
    }
  }
}
