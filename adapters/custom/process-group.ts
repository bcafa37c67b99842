import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';

/** Waits for its input to end, as it does when the runner dies in any way, and kills the group that it was given. */
const guardianScript = 'read -r _; kill -s KILL -- "-$0"';

/** A shell command and all that it starts. None of it outlives this process, even while it is stopped. */
export class ProcessGroup {
  readonly leader: ChildProcessWithoutNullStreams;
  readonly #guardian: ChildProcess | undefined;
  /** Absent once the group is gone, since the system may then give its id to another. */
  #id: number | undefined;

  constructor(command: string) {
    // Detached, it leads a group of its own, which also keeps Ctrl-C from it until the final round is over.
    this.leader = spawn(command, { shell: true, detached: true });
    this.#id = this.leader.pid;
    if (this.#id === undefined) return;
    this.#guardian = spawn('/bin/sh', ['-c', guardianScript, String(this.#id)], {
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
    this.#guardian?.kill('SIGKILL');
  }
}
