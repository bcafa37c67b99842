import { spawn } from 'node:child_process';
import { constants, openSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { missingPrograms, searchPath } from '../../adapters/programs.ts';

/** A pseudo-terminal. A program that writes to one does not buffer its lines. */
export interface Terminal {
  /** The end that a program writes to. The caller closes it. */
  fd: number;
  output: Readable;
  /** The process that passes the output on. */
  pid: number;
  /** Ends `output`, after all that was written. */
  close(): void;
}

export const missingForTerminal = () =>
  missingPrograms({
    script: { apt: 'bsdutils', dnf: 'util-linux-script', apk: 'util-linux-misc', pacman: 'util-linux' },
  });

/**
 * Node cannot make one, so `script` does. The program is not its child: that way it gets our signals itself, and what it
 * printed just before a pause still arrives on time. `script` ends with its input, and so with this process.
 */
export async function openTerminal(): Promise<Terminal> {
  const holder = 'stty -opost -echo cols 10000 rows 50; tty; exec head -c 1';
  const { stdin, stdout, pid } = spawn('script', ['-qfc', holder, '/dev/null'], {
    detached: true,
    env: { PATH: searchPath(), SHELL: '/bin/sh' },
    stdio: ['pipe', 'pipe', 'ignore'],
  }).on('error', () => {});
  stdin.on('error', () => {});
  let path = '';
  for await (const text of stdout.setEncoding('utf8').iterator({ destroyOnReturn: false })) {
    if ((path += text).endsWith('\n')) break;
  }
  const close = (): void => void stdin.end();
  try {
    return { fd: openSync(path.trim(), constants.O_RDWR | constants.O_NOCTTY), output: stdout, pid: pid!, close };
  } catch (cause) {
    close();
    throw new Error(`script could not make a pseudo-terminal${path && `: ${path.trim()}`}`, { cause });
  }
}
