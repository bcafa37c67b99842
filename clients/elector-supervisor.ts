import type { Elector, Store } from '../adapters/contract.ts';
import { messageOf } from './describe.ts';
import type { AdapterInstance } from './instance.ts';
import type { Malfunction, Supervised } from './supervised.ts';
import { prefixed } from '../adapters/prefixed.ts';
import type { Clock } from '../nemesis/clock.ts';
import type { Heal } from '../nemesis/cluster.ts';
import { ProcessServices } from './process-services.ts';

/** An elector that has been launched. Only a user's can malfunction. */
export interface LaunchedElector extends Pick<Supervised, 'start' | 'kill' | 'close'> {
  malfunction?: AbortSignal;
  instance?: AdapterInstance;
}

export interface ElectorSetup {
  clock: Clock;
  /** The true time since 1970. */
  wallTime(this: void): number;
  /** What its keys start with. */
  prefix: string;
  /** For how long a restart is tried again. */
  restartMs: number;
  /** Whether the elector reads its wall clock only through `services`, which can always move it. */
  onServicesAlone: boolean;
  launch(services: ProcessServices, stalled: (ms: number) => void): LaunchedElector;
}

const betweenRestartsMs = 200;

/** Keeps one client's elector: it starts one process after another, and does to the current one what a fault asks. */
export class ElectorSupervisor {
  /** Is told that the process stalled at some time in the last `ms`. */
  onStall: ((ms: number) => void) | undefined;
  /** The methods of the process that started last. */
  latest: (Elector & Store) | undefined;
  readonly #setup: ElectorSetup;
  readonly #malfunction = new AbortController();
  readonly #dying: Promise<void>[] = [];
  #current: { launched: LaunchedElector; services: ProcessServices } | undefined;
  /** The first process, if it was started before the run. */
  #ready: Elector | undefined;
  #clockOffsetMs = 0;

  constructor(setup: ElectorSetup) {
    this.#setup = setup;
  }

  /** Aborts at the first malfunction of any of its processes, with a `Malfunction` as its reason. */
  get malfunction(): AbortSignal {
    return this.#malfunction.signal;
  }

  /** Starts the first process ahead of the run. Throws, with a message for the user, if it does not start. */
  async prepare(interrupted: AbortSignal): Promise<void> {
    this.#ready = await this.#start(interrupted);
  }

  /** Answers a process that has had no call yet, or nothing if `signal` aborts first or none will start. */
  async next(signal: AbortSignal): Promise<Elector | undefined> {
    const ready = this.#ready;
    this.#ready = undefined;
    if (ready) return ready;
    const { clock, restartMs } = this.#setup;
    // A restart may fail because another fault keeps it from its store.
    const deadline = clock.now() + (this.latest ? restartMs : 0);
    while (!signal.aborted && !this.malfunction.aborted) {
      try {
        return await this.#start(signal);
      } catch (error) {
        if (signal.aborted) break;
        if (clock.now() < deadline) await clock.sleep(betweenRestartsMs, signal);
        else this.#malfunction.abort({ message: messageOf(error), leavesHistoryTrue: false } satisfies Malfunction);
      }
    }
    return undefined;
  }

  kill(): void {
    const current = this.#current;
    this.#current = undefined;
    if (!current) return;
    this.#dying.push(current.launched.kill());
    current.services.kill();
  }

  /** The pause has landed if there was a process to stop. */
  pause(): Heal {
    const current = this.#current;
    const resumeProcess = current?.launched.instance?.pause?.();
    const resumeServices = current?.services.pause();
    return async () => {
      const stopped = resumeProcess?.();
      resumeServices?.();
      return stopped ?? current !== undefined;
    };
  }

  jumpClock(byMs: number): Heal {
    this.#setClockOffset(byMs);
    return async () => {
      const instance = this.#current?.launched.instance;
      const movable = this.#setup.onServicesAlone || instance?.setClockOffset !== undefined;
      const landed = this.#current !== undefined && movable && (instance?.readClock?.() ?? true);
      this.#setClockOffset(0);
      return landed;
    };
  }

  reportStall(): void {
    this.#current?.launched.instance?.reportStall?.();
  }

  async close(): Promise<void> {
    await Promise.all([this.#current?.launched.close(), ...this.#dying]);
    this.#current?.services.kill();
  }

  #setClockOffset(offsetMs: number): void {
    this.#clockOffsetMs = offsetMs;
    this.#current?.launched.instance?.setClockOffset?.(offsetMs);
  }

  async #start(interrupted: AbortSignal): Promise<Elector> {
    const { clock, wallTime, prefix } = this.#setup;
    const services = new ProcessServices(clock, () => wallTime() + this.#clockOffsetMs);
    const launched = this.#setup.launch(services, (ms) => this.onStall?.(ms));
    this.#current = { launched, services };
    const store = await launched.start(interrupted).catch((error: unknown) => {
      this.kill();
      throw error;
    });
    if (this.#clockOffsetMs !== 0) this.#setClockOffset(this.#clockOffsetMs);
    const { malfunction } = launched;
    const passOn = (): void => this.#malfunction.abort(malfunction!.reason);
    if (malfunction?.aborted) passOn();
    malfunction?.addEventListener('abort', passOn);

    const elector = prefixed(store, prefix) as Elector & Store;
    const { campaign } = elector as Store;
    if (campaign)
      elector.campaign = (key, owner, ttlMs, signal) => campaign(key, owner, ttlMs, services.signalOn(signal));
    return (this.latest = elector);
  }
}
