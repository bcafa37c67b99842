import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

/** A shell that runs one command again and again, which costs much less than a job for each time. */
export interface Question {
  /** Returns the command's exit code, or nothing once the shell is gone. */
  ask(): Promise<number | undefined>;
  close(): Promise<unknown>;
}

/** The shell of a `Question`. It runs its first argument once for each line of its input, and prints the exit code. */
export const questionShell = (command: string): string[] => [
  '/bin/sh',
  '-c',
  'while read -r _; do /bin/sh -c "$0" </dev/null >/dev/null 2>&1; echo $?; done',
  command,
];

/** Talks to a `questionShell`. */
export function questionOn(input: Writable, output: Readable, close: Question['close']): Question {
  const codes = createInterface(output)[Symbol.asyncIterator]();
  input.on('error', () => {});
  return {
    async ask() {
      input.write('\n');
      const { done, value } = await codes.next();
      return done ? undefined : Number(value);
    },
    close,
  };
}
