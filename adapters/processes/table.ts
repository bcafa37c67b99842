import { execFile } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** As `ps` shows it: `T` is stopped, and `Z` has ended. */
  state: string;
  mark: number;
}

/** A number that no other tree has. On Linux it is a limit in KiB, and so must lie below the hard one. */
export function newMark(): number {
  const limits = process.platform === 'linux' ? readFileSync('/proc/self/limits', 'utf8') : '';
  const hard = Number(/^Max resident set +\S+ +(\d+)/m.exec(limits)?.[1] ?? Infinity);
  const most = Math.min(2 ** 42, Math.floor(hard / 1024));
  return randomInt(Math.floor(most / 2), most);
}

/**
 * The shell's commands that give it a mark, which all its descendants inherit. On Linux the mark is the limit on resident
 * memory. The kernel ignores that limit, and unlike a variable it survives `env -i` and a daemon that rewrites its title.
 */
export const marking = (mark: number): string =>
  process.platform === 'linux' ? `ulimit -S -m ${mark} 2>/dev/null` : `export FENCEPOST_MARK=${mark}`;

function statOf(path: string): string[] {
  const stat = readFileSync(`${path}/stat`, 'utf8');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

function fromProc(pid: string): ProcessEntry | [] {
  try {
    const [state, parent, group] = statOf(`/proc/${pid}`);
    if (group === '0') return []; // A thread of the kernel.
    // A process whose first thread has ended lives on in its others.
    const thread = state === 'Z' && readdirSync(`/proc/${pid}/task`).find((id) => id !== pid);
    const limit = /^Max resident set +(\d+)/m.exec(readFileSync(`/proc/${pid}/limits`, 'utf8'))?.[1];
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      state: thread ? statOf(`/proc/${pid}/task/${thread}`)[0] : state,
      mark: Number(limit) / 1024,
    };
  } catch {
    return []; // It has just ended.
  }
}

/** Whether a process has not ended. On Linux this does not read the whole table. */
export async function isRunning(pid: number): Promise<boolean> {
  const entries = process.platform === 'linux' ? [fromProc(String(pid))].flat() : await processTable();
  return entries.some((entry) => entry.pid === pid && entry.state !== 'Z');
}

function fromPs(line: string): ProcessEntry {
  const [pid, parent, group, state = ''] = line.trim().split(/\s+/, 4);
  const mark = Number(/ FENCEPOST_MARK=(\d+)/.exec(line)?.[1]);
  return { pid: Number(pid), parent: Number(parent), group: Number(group), state: state.charAt(0), mark };
}

async function read(): Promise<ProcessEntry[]> {
  if (process.platform === 'linux') {
    return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? fromProc(name) : []));
  }
  const columns = ['pid=', 'ppid=', 'pgid=', 'state=', 'command='].flatMap((column) => ['-o', column]);
  const { stdout } = await promisify(execFile)('/bin/ps', ['axeww', ...columns], { maxBuffer: Infinity });
  return stdout.split('\n').map(fromPs);
}

let next: Promise<ProcessEntry[]> | undefined;

/** Every process that we can see, at a moment after the call. Those who ask at the same time share one reading. */
export const processTable = (): Promise<ProcessEntry[]> =>
  (next ??= nextTurn().then(() => {
    next = undefined;
    return read();
  }));
