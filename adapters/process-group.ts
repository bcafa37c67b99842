import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn, type SpawnOptions } from 'node:child_process';
import { rmSync } from 'node:fs';

/** Waits for its input to end, as it does when the runner dies in any way, and kills the group and deletes its files. */
const reaperScript = 'read -r _; kill -s KILL -- "-$0"; rm -rf -- "$@"';

/** A process and all that it starts. None of it outlives this process, even while it is stopped. */
export class ProcessGroup {
  readonly leader: ChildProcessWithoutNullStreams;
  readonly #reaper: ChildProcess | undefined;
  #files: string[] = [];
  /** Absent once the group is gone, since the system may then give its id to another. */
  #id: number | undefined;

  /** `filesOf` names the temporary files that go when the group does. */
  constructor(
    command: string,
    args: readonly string[],
    options: SpawnOptions,
    filesOf = (_id: number): string[] => [],
  ) {
    // Detached, it leads a group of its own, which also keeps Ctrl-C from it until the final round is over.
    this.leader = spawn(command, args, { ...options, detached: true }) as ChildProcessWithoutNullStreams;
    this.#id = this.leader.pid;
    if (this.#id === undefined) return;
    this.#files = filesOf(this.#id);
    this.#reaper = spawn('/bin/sh', ['-c', reaperScript, String(this.#id), ...this.#files], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    }).on('error', (error) => this.leader.emit('error', error));
    this.leader.on('exit', () => this.kill());
  }

  /** Answers whether there was a process to take the signal. */
  signal(signal: 'SIGSTOP' | 'SIGCONT' | 'SIGKILL'): boolean {
    try {
      return this.#id !== undefined && process.kill(-this.#id, signal);
    } catch {
      return false;
    }
  }

  kill(): void {
    this.signal('SIGKILL');
    this.#id = undefined;
    for (const file of this.#files.splice(0)) rmSync(file, { recursive: true, force: true });
    this.#reaper?.kill('SIGKILL');
  }
}
