import { type ChildProcessWithoutNullStreams, spawn, type SpawnOptions } from 'node:child_process';
import { createRequire } from 'node:module';
import type { Writable } from 'node:stream';
import { continueAll, killAll, rootsOf, stopAll, type TreeIdentity } from './members.ts';
import { marking, newMark } from './table.ts';

export interface TreeOptions extends Pick<SpawnOptions, 'env' | 'stdio' | 'serialization'> {
  cwd?: string;
  /** Names the temporary files that go when the tree does, given the id of its first process. */
  files?(this: void, pid: number): string[];
  /** The other processes run on when the command ends, until `kill`. */
  outlivesCommand?: boolean;
}

export interface Ending {
  succeeded: boolean;
  /** Goes on from the command's name, as in "exited with code 1". */
  how: string;
}

const alive = new Set<TreeIdentity>();
let reaper: Writable | undefined;

function tellReaper(): void {
  // When the first process of a PID namespace ends, the kernel kills the others.
  if (process.pid === 1) return;
  if (!reaper) {
    const program = createRequire(import.meta.url).resolve('#reaper');
    const child = spawn(process.execPath, [program], { detached: true, env: {}, stdio: ['pipe', 'ignore', 'ignore'] });
    child.on('error', () => (reaper = undefined)).unref();
    reaper = child.stdin.on('error', () => (reaper = undefined));
  }
  reaper.write(`${JSON.stringify([...alive])}\n`);
}

/**
 * A command with every process that it starts, even one that starts a session or forks twice. They end when the command
 * does, and none outlives this process, even while it is stopped.
 */
export class ProcessTree {
  readonly leader: ChildProcessWithoutNullStreams;
  /** Resolves once the command has ended and the rest is gone. Its last output may still be on the way. */
  readonly ended: Promise<Ending>;
  readonly #identity: TreeIdentity | undefined;
  #paused: Promise<boolean> | undefined;
  /** Once it is set, no more signals are sent, since the system may give the ids to others. */
  #killed: Promise<boolean> | undefined;

  constructor(argv: readonly string[], { files, outlivesCommand, ...options }: TreeOptions = {}) {
    const mark = newMark();
    const args = ['-c', `${marking(mark)}; exec "$@"`, 'sh', ...argv];
    // Detached, it leads a group of its own, which also keeps Ctrl-C from it until the final round is over.
    this.leader = spawn('/bin/sh', args, { ...options, detached: true }) as ChildProcessWithoutNullStreams;
    this.ended = new Promise<Ending>((resolve) => {
      this.leader.on('error', ({ message }) => resolve({ succeeded: false, how: `could not be run (${message})` }));
      this.leader.on('exit', (code, signal) =>
        resolve({ succeeded: code === 0, how: signal ? `was ended by ${signal}` : `exited with code ${code}` }),
      );
    }).finally(() => outlivesCommand || this.kill());
    const { pid } = this.leader;
    if (pid === undefined) return;
    this.#identity = { leader: pid, mark, files: files?.(pid) ?? [] };
    alive.add(this.#identity);
    tellReaper();
  }

  /** The ids of its processes whose parent is not one of them. */
  async roots(): Promise<number[]> {
    return this.#identity && !this.#killed ? rootsOf(this.#identity) : [];
  }

  /** Returns whether every process was seen stopped. */
  pause(): Promise<boolean> {
    return (this.#paused = this.#unlessKilled(stopAll));
  }

  /** Returns whether the pause landed: every process was seen stopped, both at its start and now. */
  async resume(): Promise<boolean> {
    const stopped = await this.#paused;
    return (await this.#unlessKilled(continueAll)) && stopped === true;
  }

  /** Returns whether something was running, and every process was seen gone. */
  async kill(): Promise<boolean> {
    if (this.#killed) return this.#killed.then(() => false);
    return (this.#killed = this.#unlessKilled(async (identity) => {
      const gone = await killAll(identity);
      alive.delete(identity);
      tellReaper();
      return gone;
    }));
  }

  async #unlessKilled(action: (identity: TreeIdentity) => Promise<boolean>): Promise<boolean> {
    return this.#identity && !this.#killed ? action(this.#identity) : false;
  }
}
