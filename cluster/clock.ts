import { setImmediate } from 'node:timers/promises';
import { createClock } from '@sinonjs/fake-timers';
import type { Clock } from '../nemesis/clock.ts';

function clockOf(now: Clock['now'], after: Clock['after']): Clock {
  const sleep: Clock['sleep'] = (ms, signal) =>
    new Promise((resolve) => {
      if (signal?.aborted || ms <= 0) return resolve();
      const wake = (): void => {
        cancel();
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const cancel = after(ms, wake);
      signal?.addEventListener('abort', wake);
    });
  return { now, after, sleep };
}

/** A clock that starts at 0 now. */
export function realClock(): Clock {
  const origin = performance.now();
  const clock = clockOf(
    () => performance.now() - origin,
    (ms, callback) => {
      const timer = setTimeout(callback, Math.ceil(ms));
      return () => clearTimeout(timer);
    },
  );
  // Clients that never rest, on an adapter that answers from memory, would otherwise keep every timer from firing.
  return { ...clock, sleep: (ms, signal) => (ms > 0 ? clock.sleep(ms, signal) : setImmediate()) };
}

export interface VirtualTime {
  clock: Clock;
  /** Moves the clock from timer to timer until `work` settles. `work` may wait for nothing but this clock. */
  drive<Result>(this: void, work: Promise<Result>): Promise<Result>;
}

const stepsPerTurn = 1000;

export function virtualTime(): VirtualTime {
  const timers = createClock(0);
  return {
    clock: clockOf(
      () => timers.now,
      (ms, callback) => {
        const timer = timers.setTimeout(callback, Math.ceil(ms));
        return () => timers.clearTimeout(timer);
      },
    ),
    async drive(work) {
      let settled = false;
      const settle = (): boolean => (settled = true);
      work.then(settle, settle);
      for (let step = 0; ; step++) {
        // Every promise chain runs dry before a tick. A whole turn of the event loop costs more, and lets Ctrl-C through.
        await (step % stepsPerTurn === 0 ? setImmediate() : new Promise((resolve) => process.nextTick(resolve)));
        if (settled) return work;
        if (timers.countTimers() === 0) throw new Error('the simulation waits for something that will never happen');
        timers.next();
      }
    },
  };
}
