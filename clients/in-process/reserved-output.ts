// An adapter in this process can write to descriptor 1 past `process.stdout`, as a native addon or a child process does.
// Node cannot duplicate a descriptor, so a child keeps the real one and copies to it, and a file takes the number 1.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, fstatSync, ftruncateSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { longestLog } from '../log.ts';

/** Present once the standard output is reserved. */
let reserved: { descriptor: number; drain(): Promise<unknown> } | undefined;

/** From now on only `process.stdout` reaches the standard output. */
export function reserveStandardOutput(): void {
  const { stdout } = process;
  const copier = spawn(process.execPath, ['-e', 'process.stdin.pipe(process.stdout)'], {
    stdio: ['pipe', 'inherit', 'ignore'],
    env: {},
    // Ctrl-C must not end it, since the result of an interrupted run is still printed.
    detached: process.platform !== 'win32',
  });
  const exited = once(copier, 'exit');
  copier.stdin.on('error', (error) => stdout.emit('error', error));
  stdout.write = copier.stdin.write.bind(copier.stdin);

  const file = join(tmpdir(), `fencepost-output-${randomUUID()}`);
  closeSync(1);
  const descriptor = openSync(file, 'ax+', 0o600);
  rmSync(file);
  reserved = { descriptor, drain: () => (copier.stdin.end(), exited) };
}

/** Resolves once all that was written to a reserved standard output has reached it. */
export const reservedOutputDrained = async (): Promise<unknown> => reserved?.drain();

/** What has been written to descriptor 1 since the last call, if the standard output is reserved. */
export function strayOutput(): string {
  if (!reserved) return '';
  const { descriptor } = reserved;
  const bytes = Buffer.alloc(Math.min(fstatSync(descriptor).size, longestLog));
  readSync(descriptor, bytes, { position: 0 });
  ftruncateSync(descriptor);
  return bytes.toString();
}
