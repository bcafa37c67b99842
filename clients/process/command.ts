import { mkdtempSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fakeTimeEnvironment, fakeTimeLeftovers, findFakeTime, offsetText } from '../../adapters/faketime.ts';
import type { Spawn } from '../../cluster/client-host/host.ts';
import type { Instance, Launch, Launcher } from '../instance.ts';
import { stdioProcess } from './stdio-process.ts';

/** Runs an adapter as a shell command, with one process for each client. */
export const asCommand =
  (command: string, spawn: Spawn): Launcher =>
  (launch) => {
    const argv = ['/bin/sh', '-c', command];
    const library = launch.movableClock ? findFakeTime() : undefined;
    return library ? withFakeTime(argv, spawn, library, launch) : stdioProcess(spawn(argv), launch);
  };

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
