import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Spawn } from '../../cluster/client-host/host.ts';
import type { Heal } from '../../nemesis/cluster.ts';
import type { Launch, Launcher } from '../instance.ts';
import { movableClock } from './movable-clock.ts';
import { stdioProcess } from './stdio-process.ts';

/** Runs an adapter as a shell command, with one process for each client. */
export const asCommand =
  (command: string, spawn: Spawn): Launcher =>
  (launch) => {
    const clock = launch.movableClock ? movableClock() : undefined;
    const tree = spawn(
      ['/bin/sh', '-c', command],
      clock && { env: { ...process.env, ...clock.env }, files: clock.files },
    );
    const instance = stdioProcess(tree, launch);
    return {
      ...instance,
      setClockOffset: clock?.setOffset,
      readClock: clock?.wasRead,
      pause: () => unlessItSends(instance.pause!(), launch),
    };
  };

/** How long what a command sent before it was stopped may take to reach its link. */
const arrivalMs = 500;

/** A command such as `docker run` only passes lines on. The adapter behind it runs on, which shows on its link. */
export function unlessItSends(resume: Heal, { sent }: Pick<Launch, 'sent'>): Heal {
  let before: number | undefined;
  void sleep(arrivalMs, undefined, { ref: false })
    .then(() => setImmediate())
    .then(() => (before = sent?.()));
  return async () => {
    const silent = before === undefined || before === sent?.();
    return (await resume()) && silent;
  };
}
