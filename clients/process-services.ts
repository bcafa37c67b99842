import { AsyncResource } from 'node:async_hooks';
import type { AdapterClock, MetaStore, Store } from '../adapters/contract.ts';
import type { Clock } from '../nemesis/clock.ts';

type StoreMethod = (...args: unknown[]) => Promise<unknown>;

/** Nothing refers to it, so the code that awaits it is collected. */
const never = <Result>(): Promise<Result> => new Promise(() => {});

/**
 * The `clock` and the `store` of one life of an adapter. They answer nothing while it is paused, nor ever after it is
 * killed. So code that waits only through them freezes and dies like a process, even where it runs in the runner's.
 */
export class ProcessServices {
  readonly clock: AdapterClock;
  readonly #cleanUps = new Set<() => void>();
  /** What waits for the pause to end. Present only during one. */
  #held: (() => void)[] | undefined;
  #killed = false;

  constructor(clock: Clock, wallTime: () => number) {
    const sleep: AdapterClock['sleep'] = (ms, signal) =>
      new Promise((resolve) => {
        if (this.#killed) return;
        const stop = (): void => {
          cancel();
          signal?.removeEventListener('abort', wake);
          this.#cleanUps.delete(stop);
        };
        const wake = (): void => {
          stop();
          this.#deliver(resolve);
        };
        // Time must pass in every sleep, or a loop around one would never let the simulation go on.
        const cancel = clock.after(signal?.aborted || !(ms >= 1) ? 1 : Math.min(ms, 2 ** 31 - 1), wake);
        signal?.addEventListener('abort', wake);
        this.#cleanUps.add(stop);
      });
    this.clock = { now: () => clock.now(), wallTime, sleep };
  }

  /** The same store, as this life may use it. */
  storeOn(store: Store): Store {
    const methods = Object.entries(store as Record<string, StoreMethod | undefined>).flatMap(([name, method]) =>
      method ? [[name, (...args: unknown[]) => this.#call(() => method(...args))]] : [],
    );
    const { watch } = store;
    return { ...Object.fromEntries(methods), ...(watch && { watch: this.#watchOn(watch) }) };
  }

  /** A signal that this life sees abort only while it runs. */
  signalOn(signal: AbortSignal): AbortSignal {
    const seen = new AbortController();
    if (signal.aborted) seen.abort();
    signal.addEventListener('abort', () => this.#deliver(() => seen.abort()));
    return seen.signal;
  }

  /** Answers what ends the pause. */
  pause(): () => void {
    const held: (() => void)[] = (this.#held = []);
    return () => {
      this.#held = undefined;
      for (const step of held) this.#deliver(step);
    };
  }

  kill(): void {
    this.#killed = true;
    for (const cleanUp of this.#cleanUps) cleanUp();
  }

  #deliver(step: () => void): void {
    if (this.#killed) return;
    if (this.#held) this.#held.push(step);
    else step();
  }

  #call<Result>(request: () => Promise<Result>): Promise<Result> {
    if (this.#killed) return never();
    return new Promise((resolve, reject) => {
      request().then(
        (result) => this.#deliver(() => resolve(result)),
        (error: unknown) => this.#deliver(() => reject(error)),
      );
    });
  }

  #watchOn(watch: NonNullable<MetaStore['watch']>): MetaStore['watch'] {
    return (prefix, listener) => {
      // The listener is the adapter's code, so it runs as a task of the adapter's, and an error in it is not the store's.
      const notify = AsyncResource.bind((key: string, value: string | null) => {
        void Promise.resolve().then(() => listener(key, value));
      });
      return this.#call(async () => {
        const unwatch = await watch(prefix, (key, value) => this.#deliver(() => notify(key, value)));
        const stop = (): void => {
          if (this.#cleanUps.delete(stop)) unwatch();
        };
        this.#cleanUps.add(stop);
        if (this.#killed) stop();
        return stop;
      });
    };
  }
}
