import type { Event, Outcome } from '../../../checker/history/history.ts';
import type { Clock } from '../../../nemesis/clock.ts';

/** Numbers and times the events of one run, and hands them on as lines of JSON. */
export class Recorder {
  readonly operations: Record<Outcome, number> = { ok: 0, fail: 0, info: 0 };
  readonly #clock: Clock;
  readonly #write: (line: string, event: Event) => void;
  #index = 0;

  constructor(clock: Clock, write: (line: string, event: Event) => void) {
    this.#clock = clock;
    this.#write = write;
  }

  record({ process, client, type, f, key, value, error }: Event): void {
    const time = Math.round(this.#clock.now() * 1e6);
    const event = { index: this.#index++, time, process, client, type, f, key, value, error };
    const line = JSON.stringify(event);
    // A store may really answer with this character, and the reader takes a bare one for damage to the file.
    this.#write(line.replaceAll('\ufffd', String.raw`\ufffd`), event);
    if (type !== 'invoke' && process !== 'nemesis') this.operations[type]++;
  }
}
