import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { searchPath } from '../../adapters/programs.ts';

/** Each kind of namespace by its option, with its name under /proc. */
const procNames = { user: 'user', mount: 'mnt', uts: 'uts', net: 'net' };

type Kind = keyof typeof procNames;

const isRoot = (): boolean => process.getuid?.() === 0;

/** Without root, a user namespace grants the rights that the others need. A second one gives the user's own ids back. */
const asUser = (): string[] =>
  isRoot() ? [] : ['unshare', `--map-user=${process.getuid?.()}`, `--map-group=${process.getgid?.()}`, '--'];

/** Namespaces that no process lives in yet. Only our descriptors keep them, so they go when this process does. */
export class Namespaces {
  readonly #descriptors: Map<Kind, number>;

  private constructor(kinds: Kind[], pid: number) {
    this.#descriptors = new Map(kinds.map((kind) => [kind, openSync(`/proc/${pid}/ns/${procNames[kind]}`, 'r')]));
  }

  /**
   * Makes them, and runs the shell script `setup` in them with full rights. Throws what went wrong. With `beside`, the
   * script has rights over those namespaces too, and their network as its descriptor 3.
   */
  static async create(wanted: Kind[], setup: string, args: string[], beside?: Namespaces): Promise<Namespaces> {
    if (process.platform !== 'linux') throw new Error('that needs Linux');
    const options = [...(isRoot() || beside ? [] : ['--map-root-user']), ...wanted.map((kind) => `--${kind}`)];
    const script = `${setup}\nnsenter --version >/dev/null; ${asUser().join(' ')} echo; read -r _`;
    const argv = ['unshare', ...options, '--propagation=slave', 'sh', '-ec', script, 'sh', ...args];
    const [command, ...rest] = beside?.privileged(argv) ?? argv;
    const maker = spawn(command, rest, {
      detached: true,
      env: { PATH: searchPath() },
      stdio: ['pipe', 'pipe', 'pipe', beside ? beside.#descriptors.get('net') : 'ignore'],
    }) as ChildProcessWithoutNullStreams;
    const errors = text(maker.stderr);
    const failed = once(maker, 'close').then(async () => Promise.reject(new Error((await errors).trim())));
    await Promise.race([once(maker.stdout, 'data'), failed]);
    try {
      return new Namespaces(isRoot() ? wanted : ['user', ...wanted], maker.pid!);
    } finally {
      maker.stdin.end();
    }
  }

  /** The command line that runs `argv` inside, with full rights. */
  privileged(argv: readonly string[]): string[] {
    if (this.#descriptors.size === 0) throw new Error("the client's host is closed");
    const options = [...this.#descriptors].map(([kind, fd]) => `--${kind}=/proc/${process.pid}/fd/${fd}`);
    return ['nsenter', '--preserve-credentials', ...options, '--', ...argv];
  }

  /** The command line that runs `argv` inside, as this user and in this folder. */
  unprivileged(argv: readonly string[], cwd: string): string[] {
    return this.privileged([...asUser(), '/bin/sh', '-c', 'cd "$0" && exec "$@"', cwd, ...argv]);
  }

  /** Runs `nft` inside, and returns what it printed. */
  readonly nft = async (script: string): Promise<string> => {
    const [command, ...args] = this.privileged(['nft', script]);
    return (await promisify(execFile)(command, args, { env: { PATH: searchPath() } })).stdout;
  };

  close(): void {
    for (const fd of this.#descriptors.values()) closeSync(fd);
    this.#descriptors.clear();
  }
}
