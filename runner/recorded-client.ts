import { NotApplied, type Store } from '../adapters/contract.ts';
import type { Clock } from '../nemesis/clock.ts';
import type { Heal } from '../nemesis/cluster.ts';
import type { Client, Completion, Request } from '../workloads/workload.ts';
import type { Recorder } from './recorder.ts';

export interface Recording {
  recorder: Recorder;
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
  readonly #recording: Recording;
  #process: number;
  /** What waits for the pause to end. Present only during one. */
  #frozen: (() => void)[] | undefined;

  constructor(id: number, store: Store, recording: Recording) {
    this.id = id;
    this.store = store;
    this.#recording = recording;
    this.#process = id;
  }

  async call({ f, key, value }: Request, perform: () => Promise<Completion>): Promise<Completion> {
    const { recorder, clients } = this.#recording;
    // Without a pause, nothing may come between a workload's look at its lease and the call that relies on it.
    if (this.#frozen) await this.#thawed(this.#frozen);
    const process = this.#process;
    recorder.record({ process, type: 'invoke', f, key, value });
    const completion = await this.#attempt(perform);
    if (this.#frozen) await this.#thawed(this.#frozen);
    recorder.record({ process, f, key, value, ...completion });
    // The call may still take effect, so its process can never make another.
    if (completion.type === 'info') this.#process += 2 * clients;
    return completion;
  }

  observe(request: Request): void {
    if (this.#frozen) {
      this.#frozen.push(() => this.observe(request));
      return;
    }
    const { recorder, clients } = this.#recording;
    for (const type of ['invoke', 'ok'] as const) recorder.record({ process: this.id + clients, type, ...request });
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
