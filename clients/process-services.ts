import { AsyncResource } from 'node:async_hooks';
import type { AdapterClock, MetaStore, Store } from '../adapters/contract.ts';
import { wrapMethods } from '../adapters/methods.ts';
import type { Clock } from '../nemesis/clock.ts';
import { relayedSignal } from './instance.ts';
import type { Pause } from './pause.ts';

/** Nothing refers to it, so the code that awaits it is collected. */
const never = <Result>(): Promise<Result> => new Promise(() => {});

/**
 * The `clock` and the `store` of one life of an adapter. They return nothing while it is paused, nor ever after it is
 * killed. So code that waits only through them freezes and dies like a process, even where it runs in the runner's.
 */
export class ProcessServices {
  readonly clock: AdapterClock;
  readonly #cleanUps = new Set<() => void>();
  readonly #pause: Pause;
  #killed = false;

  constructor(clock: Clock, wallTime: () => number, pause: Pause) {
    this.#pause = pause;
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
    const { watch } = store;
    const calls = wrapMethods(
      store,
      (call) =>
        (...args) =>
          this.#call(() => call(...args) as Promise<unknown>),
    );
    return { ...calls, ...(watch && { watch: this.#watchOn(watch) }) };
  }

  /** A signal that this life sees abort only while it runs. */
  signalOn(signal: AbortSignal): AbortSignal {
    return relayedSignal(signal, (step) => this.#deliver(step));
  }

  kill(): void {
    this.#killed = true;
    for (const cleanUp of this.#cleanUps) cleanUp();
  }

  #deliver(step: () => void): void {
    if (!this.#killed) this.#pause.defer(() => this.#killed || step());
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
