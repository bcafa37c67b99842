import { mkdtempSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fakeTimeEnvironment, fakeTimeLeftovers, findFakeTime, offsetText } from '../../adapters/faketime.ts';

/** The wall clock of one command, which is started with `env` and whose tree owns `files`. */
export interface MovableClock {
  env: Record<string, string>;
  files(this: void, pid: number): string[];
  setOffset(this: void, offsetMs: number): void;
  /** Whether the command has read it since the offset was set. */
  wasRead(this: void): boolean;
}

export const clockOfCommand = () =>
  findFakeTime()
    ? { 'move-clock-by-default': "a command's clock is moved by loading libfaketime, which some programs do not bear" }
    : { 'move-clock': "a command's clock is moved by libfaketime, which is not installed (apt install faketime)" };

/** Returns nothing without libfaketime. */
export function movableClock(): MovableClock | undefined {
  const library = findFakeTime();
  if (!library) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'fencepost-clock-'));
  const [file, draft] = [join(folder, 'offset'), join(folder, 'draft')];
  const write = (offsetMs: number): void => {
    writeFileSync(draft, offsetText(offsetMs));
    // The file's time of access then shows whether the command has read its clock through the library since.
    utimesSync(draft, 0, new Date());
    renameSync(draft, file);
  };
  write(0);
  const stat = () => statSync(file, { throwIfNoEntry: false });
  return {
    env: fakeTimeEnvironment(library, file),
    files: (id) => [folder, ...fakeTimeLeftovers(id)],
    setOffset: (offsetMs) => stat() && write(offsetMs),
    wasRead: () => Boolean(stat()?.atimeMs),
  };
}
