// libfaketime moves the wall clock of a program that reads it through the C library, as a JVM and Python do. Go does not.
import { existsSync } from 'node:fs';

export const fakeTimeLibraries = [
  '/usr/lib/x86_64-linux-gnu/faketime', // Debian and Ubuntu
  '/usr/lib/aarch64-linux-gnu/faketime',
  '/usr/lib64', // Fedora, and RHEL with EPEL
  '/usr/lib64/faketime',
  '/usr/lib64/libfaketime', // SUSE
  '/usr/lib/faketime', // Arch
  '/usr/local/lib/faketime', // make install
].map((folder) => `${folder}/libfaketimeMT.so.1`);

export const findFakeTime = (): string | undefined => fakeTimeLibraries.find((path) => existsSync(path));

/** Makes a program read its clock's offset from `offsetFile` each time. Its monotonic clock is left alone. */
export const fakeTimeEnvironment = (library: string, offsetFile: string): Record<string, string> => ({
  LD_PRELOAD: library,
  FAKETIME_TIMESTAMP_FILE: offsetFile,
  FAKETIME_NO_CACHE: '1',
  FAKETIME_DONT_FAKE_MONOTONIC: '1',
  FAKETIME_FORCE_MONOTONIC_FIX: '0',
  NO_FAKE_STAT: '1',
});

/** What the offset file must hold. */
export const offsetText = (offsetMs: number): string =>
  `${offsetMs < 0 ? '-' : '+'}${(Math.abs(offsetMs) / 1000).toFixed(3)}\n`;

/** What the library leaves behind when the first process that loaded it is killed. */
export const fakeTimeLeftovers = (pid: number): string[] => [
  `/dev/shm/faketime_shm_${pid}`,
  `/dev/shm/sem.faketime_sem_${pid}`,
];
