import { mkdtempSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { fakeTimeEnvironment, fakeTimeLeftovers, findFakeTime, offsetText } from '../../adapters/faketime.ts';
import type { Spawn } from '../../cluster/client-host/host.ts';
import type { Heal } from '../../nemesis/cluster.ts';
import type { Instance, Launch, Launcher } from '../instance.ts';
import { stdioProcess } from './stdio-process.ts';

/** Runs an adapter as a shell command, with one process for each client. */
export const asCommand =
  (command: string, spawn: Spawn): Launcher =>
  (launch) => {
    const argv = ['/bin/sh', '-c', command];
    const library = launch.movableClock ? findFakeTime() : undefined;
    const instance = library ? withFakeTime(argv, spawn, library, launch) : stdioProcess(spawn(argv), launch);
    return { ...instance, pause: () => unlessItSends(instance.pause!(), launch) };
  };

/** How long what a command sent before it was stopped may take to reach its link. */
const arrivalMs = 500;

/** A command such as `docker run` only passes lines on. The adapter behind it runs on, which shows on its link. */
function unlessItSends(resume: Heal, { sent }: Launch): Heal {
  let before: number | undefined;
  void sleep(arrivalMs, undefined, { ref: false })
    .then(() => setImmediate())
    .then(() => (before = sent?.()));
  return async () => {
    const silent = before === undefined || before === sent?.();
    return (await resume()) && silent;
  };
}

/** With libfaketime loaded from `library`, the command's wall clock can be moved. */
function withFakeTime(argv: string[], spawn: Spawn, library: string, launch: Launch): Instance<unknown> {
  const folder = mkdtempSync(join(tmpdir(), 'fencepost-clock-'));
  const [file, draft] = [join(folder, 'offset'), join(folder, 'draft')];
  const write = (offsetMs: number): void => {
    writeFileSync(draft, offsetText(offsetMs));
    // The file's time of access then shows whether the command has read its clock through the library since.
    utimesSync(draft, 0, new Date());
    renameSync(draft, file);
  };
  write(0);
  const env = { ...process.env, ...fakeTimeEnvironment(library, file) };
  const tree = spawn(argv, { env, files: (id) => [folder, ...fakeTimeLeftovers(id)] });
  const stat = () => statSync(file, { throwIfNoEntry: false });
  return {
    ...stdioProcess(tree, launch),
    setClockOffset: (offsetMs) => stat() && write(offsetMs),
    readClock: () => Boolean(stat()?.atimeMs),
  };
}
