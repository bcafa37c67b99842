import { mkdtempSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fakeTimeEnvironment, fakeTimeLeftovers, offsetText } from '../adapters/faketime.ts';
import type { Launcher } from './instance.ts';
import { ProcessTree } from '../adapters/processes/tree.ts';
import { stdioProcess } from './process/stdio-process.ts';

/** Runs an adapter as a shell command, with one process for each client. */
export function asCommand(command: string): Launcher {
  if (process.platform === 'win32') throw new Error('--adapter-command needs signals, which Windows lacks; use WSL');
  if (command.trim() === '') throw new Error('--adapter-command is empty; give one such as "java -jar adapter.jar"');
  return (...args) => stdioProcess(new ProcessTree(['/bin/sh', '-c', command]), ...args);
}

/** The same, with libfaketime loaded from `library`, so that the command's wall clock can be moved. */
export const asCommandWithFakeTime =
  (command: string, library: string): Launcher =>
  (...args) => {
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
    const group = new ProcessTree(['/bin/sh', '-c', command], {
      env,
      files: (id) => [folder, ...fakeTimeLeftovers(id)],
    });
    const stat = () => statSync(file, { throwIfNoEntry: false });
    return {
      ...stdioProcess(group, ...args),
      setClockOffset: (offsetMs) => stat() && write(offsetMs),
      readClock: () => Boolean(stat()?.atimeMs),
    };
  };
