import { type ChildProcess, spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export interface TreeSpec {
  /** The command that enters the node, if there is one. */
  enter: string[];
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** The shell stays as process 1 of the new namespace, where it adopts and reaps orphans. */
const ownPidNamespace = ['unshare', '--pid', '--mount-proc', '--kill-child', 'sh', '-c', '"$@"; exit $?', 'sh'];

interface ProcessEntry {
  pid: number;
  parent: number;
  state: string;
}

/** Every process in our /proc, which shows only those of this run. */
function processTable(): ProcessEntry[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
        const [state, parent] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
        return { pid: Number(pid), parent: Number(parent), state };
      } catch {
        return []; // It has just ended.
      }
    });
}

function signal({ pid }: ProcessEntry, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has just ended.
  }
}

/**
 * A command with every process that it starts. They have a PID namespace of their own, which none can leave, even by
 * forking twice or starting a session, and which the kernel empties when the command ends.
 */
export class ProcessTree {
  readonly ended: Promise<{ succeeded: boolean; how: string }>;
  readonly #unshare: ChildProcess;
  #killed = false;

  constructor({ enter, argv, cwd, env }: TreeSpec, output: (text: string) => void) {
    const [command, ...args] = [...enter, ...ownPidNamespace, ...argv];
    this.#unshare = spawn(command, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
    for (const stream of [this.#unshare.stdout, this.#unshare.stderr]) {
      // `unshare` prints an error of its own when its child is killed.
      stream?.setEncoding('utf8').on('data', (text: string) => this.#killed || output(text));
    }
    this.ended = new Promise((resolve) => {
      this.#unshare.on('error', ({ message }) => resolve({ succeeded: false, how: `could not start (${message})` }));
      this.#unshare.on('close', (code, name) =>
        resolve({ succeeded: code === 0, how: name ? `was ended by ${name}` : `exited with code ${code}` }),
      );
    });
  }

  /** Answers whether every process was seen to stop. It looks again each time, since one may have just forked. */
  async pause(): Promise<boolean> {
    for (let attempt = 0; attempt < 500; attempt++) {
      const members = this.#members();
      // A process that waits for its `vfork` child is in state D, and stays so while that child is stopped.
      const running = members.filter(({ state }) => !(attempt < 50 ? 'TtZ' : 'TtZD').includes(state));
      if (members.length > 0 && running.length === 0) return true;
      for (const member of running) signal(member, 'SIGSTOP');
      await sleep(2);
    }
    return false;
  }

  resume(): void {
    for (const member of this.#members()) signal(member, 'SIGCONT');
  }

  /** Resolves once all are gone: `unshare` waits for process 1, and that waits for the others. */
  async kill(): Promise<void> {
    this.#killed = true;
    const members = this.#members();
    if (members.length === 0) this.#unshare.kill('SIGKILL');
    for (const member of members) signal(member, 'SIGKILL');
    await this.ended;
  }

  /** The descendants of `unshare`, parents first. */
  #members(): ProcessEntry[] {
    const table = processTable();
    const childrenOf = (pid: number | undefined) => table.filter(({ parent }) => parent === pid);
    const members = childrenOf(this.#unshare.pid);
    for (const { pid } of members) members.push(...childrenOf(pid));
    return members;
  }
}
