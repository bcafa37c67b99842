import { setMaxListeners } from 'node:events';
import { type Elector, NotApplied, type Store } from '../../../adapters/contract.ts';
import type { Event } from '../../../checker/history/history.ts';
import type { Clock } from '../../../nemesis/clock.ts';
import type { ActorHandle, Data } from '../../../nemesis/cluster.ts';
import type { Place, Triggers } from '../../../nemesis/trigger.ts';
import type { Client, ClientWatcher, Completion, ElectorProcess, Request } from '../../../workloads/client.ts';
import type { ConnectedClient } from '../../../clients/connected-client.ts';
import type { ProgramEvent } from '../../../clients/program/program.ts';
import type { Recorder } from './recorder.ts';

export interface Recording {
  recorder: Recorder;
  triggers?: Triggers;
  clock: Clock;
  /** How many clients a group has, and the most groups that the run can have. */
  clients: number;
  groups?: number;
  /** How long a call may stay open, whatever the adapter does. */
  patienceMs: number;
  /** Takes out of an error's message what must stay out of the history. */
  scrub(message: string): string;
  /** Called before each event, to record first what must come before it. */
  beforeEvent?(): void;
}

/** Of an error's message or a printed line, in the history. */
const longestText = 200;
const longestLine = 10_000;
const mostLinesAtOnce = 20;

/** Returns what `work` does, or nothing as soon as `signal` aborts. `work` must not reject. */
function unlessAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result | undefined> {
  if (!signal) return work;
  return new Promise((resolve) => {
    const finish = (result?: Result): void => {
      signal.removeEventListener('abort', giveUp);
      resolve(result);
    };
    const giveUp = (): void => finish();
    signal.addEventListener('abort', giveUp);
    if (signal.aborted) giveUp();
    void work.then(finish);
  });
}

/** A client whose every call goes into the history. */
export class RecordedClient implements Client {
  readonly id: number;
  readonly store: Store;
  readonly name: string;
  actor: ActorHandle | undefined;
  /** Those of the faults that may strike it now. */
  triggers: Triggers | undefined;
  /** Stops waiting for the calls of its latest elector. */
  abandonElector: (() => void) | undefined;
  readonly #recording: Recording;
  readonly #connected: ConnectedClient;
  /** Its processes that have no call open and have not retired, and how many it has had. */
  readonly #idle: number[] = [];
  #processes = 0;

  constructor(connected: ConnectedClient, store: Store, recording: Recording) {
    this.id = connected.id;
    this.name = `c${connected.id}`;
    this.store = store;
    this.triggers = recording.triggers;
    this.#recording = recording;
    this.#connected = connected;
  }

  call(request: Request, perform: () => Promise<Completion>): Promise<Completion> {
    return this.#call(request, () => this.#withinPatience(perform));
  }

  observe(request: Request): void {
    this.#connected.held.defer(() => this.log(request));
  }

  log({ f, key, value }: Request): void {
    const process = this.#processNumber('events', 0);
    for (const type of ['invoke', 'ok'] as const) void this.#record({ process, type, f, key, value });
  }

  watch(watcher: ClientWatcher | undefined): void {
    const shown = (text: string): string => this.#shown(text);
    const scrubbed = (data: Data): Data => ({ ...data, words: data.words && shown(data.words) });
    this.#connected.link.watcher = watcher && {
      sent: (data) => watcher.sent(scrubbed(data)),
      received: (data) => watcher.received(scrubbed(data)),
    };
    let rest = '';
    this.#connected.onPrinted =
      watcher &&
      ((text) => {
        const lines = (rest + text).split('\n');
        rest = lines.pop()!.slice(0, longestLine);
        for (const line of lines.slice(0, mostLinesAtOnce)) if (line.trim()) watcher.printed(shown(line.trim()));
      });
  }

  reach(place: Place): Promise<void> | undefined {
    return this.triggers?.reach(this.name, place);
  }

  paused(): Promise<void> | undefined {
    return this.#connected.held.ended();
  }

  isStarting(): boolean {
    return this.#connected.isStarting;
  }

  leave(): Promise<void> {
    return this.#connected.leave();
  }

  host(actor: ActorHandle): void {
    this.actor = actor;
  }

  async startElector(signal: AbortSignal): Promise<ElectorProcess | undefined> {
    const connected = this.#connected;
    const started = await connected.running(signal);
    if (!started) return undefined;
    const ended = new AbortController();
    setMaxListeners(0, ended.signal);
    const end = (reason: string): void => {
      if (!ended.signal.aborted) connected.reportStall();
      ended.abort(reason);
    };
    const abandon = (this.abandonElector = () => end('the run ended first'));
    if (connected.malfunction.aborted) abandon();
    connected.malfunction.addEventListener('abort', () => end('the adapter malfunctioned'), { signal: ended.signal });
    return {
      elector: started as Elector,
      call: (request, perform) => this.#call(request, perform, ended.signal),
      ended: ended.signal,
      kill() {
        end('the client crashed');
        return connected.kill();
      },
      abandon,
    };
  }

  logProgram({ f, key, value }: ProgramEvent): void {
    const text = 'text' in value && value.text !== undefined && { text: this.#shown(value.text.trim()) };
    this.log({ f, key, value: { client: this.name, ...value, ...text } });
  }

  #shown(text: string): string {
    return this.#recording.scrub(text).slice(0, longestText).replaceAll('\t', ' ');
  }

  /** Records a stall of this client's process, of the runner or of the store, that lay within the last `ms`. */
  logStall(of: 'client' | 'runner' | 'store', ms: number): void {
    // A stall can be noticed between the two events of a `log`, so it needs a process of its own.
    const process = this.#processNumber('events', 1);
    const value = {
      ...(of === 'client' && { client: this.name }),
      ...(of === 'store' && { store: true }),
      ms: Math.ceil(ms),
    };
    this.#recording.recorder.record({ process, client: value.client, type: 'invoke', f: 'stall', value });
    this.#recording.recorder.record({ process, type: 'ok', f: 'stall', value });
  }

  /** Each group takes the numbers in blocks of twice its size: the first half for calls, and the second for events. */
  #processNumber(use: 'calls' | 'events', nth: number): number {
    const { clients, groups = 1 } = this.#recording;
    const block = Math.floor(this.id / clients) + groups * nth;
    return 2 * clients * block + (use === 'events' ? clients : 0) + (this.id % clients);
  }

  /** Once `ended` aborts, an open call is recorded as `info` at once, and a later one is not made. */
  async #call(
    { f, key, value }: Request,
    perform: () => Promise<Completion>,
    ended?: AbortSignal,
  ): Promise<Completion> {
    const { held } = this.#connected;
    // Without a pause, nothing may come between a workload's look at its lease and the call that relies on it.
    while (held.active && !ended?.aborted) await unlessAborted(held.ended()!, ended);
    if (ended?.aborted) return { type: 'fail', error: ended.reason as string };
    const process = this.#idle.pop() ?? this.#processNumber('calls', this.#processes++);
    const cutOff = (): Completion => ({ type: 'info', error: ended!.reason as string });
    const recordCutOff = (): void => void this.#record({ process, f, key, value, ...cutOff() });
    ended?.addEventListener('abort', recordCutOff);

    const faultAtCall = this.#record({ process, type: 'invoke', f, key, value });
    if (faultAtCall)
      await unlessAborted(
        faultAtCall.then(() => this.paused()),
        ended,
      );
    const completion = ended?.aborted ? undefined : await unlessAborted(this.#outcomeOf(perform), ended);
    if (held.active && !ended?.aborted) await unlessAborted(held.ended()!, ended);
    if (!completion || ended?.aborted) return cutOff();

    ended?.removeEventListener('abort', recordCutOff);
    const faultAtReturn = this.#record({ process, f, key, value, ...completion });
    // The call may still take effect, so its process can never make another.
    if (completion.type !== 'info') this.#idle.push(process);
    if (faultAtReturn) await faultAtReturn;
    return completion;
  }

  /** If the event fires a trigger, returns the moment at which its fault is in force. */
  #record(event: Event): Promise<void> | undefined {
    this.#recording.beforeEvent?.();
    this.#recording.recorder.record(event.type === 'invoke' ? { ...event, client: this.name } : event);
    return this.triggers?.see(this.name, event);
  }

  #withinPatience(perform: () => Promise<Completion>): Promise<Completion> {
    const { clock, patienceMs } = this.#recording;
    let cancel: () => void;
    return new Promise<Completion>((resolve, reject) => {
      cancel = clock.after(patienceMs, () => reject(new Error(`no answer within ${patienceMs} ms`)));
      perform().then(resolve, reject);
    }).finally(() => cancel());
  }

  async #outcomeOf(perform: () => Promise<Completion>): Promise<Completion> {
    try {
      return await perform();
    } catch (error) {
      const message = this.#recording.scrub(error instanceof Error ? error.message : String(error));
      return { type: error instanceof NotApplied ? 'fail' : 'info', error: message.slice(0, longestText) };
    }
  }
}
