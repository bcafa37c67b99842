import type { Node } from '../../adapters/backend.ts';
import { fakeTimeEnvironment, fakeTimeLibraries, offsetText } from '../../adapters/faketime.ts';
import type { Heal } from '../../nemesis/cluster.ts';
import type { Machines } from './host.ts';

const commandTimeoutMs = 10_000;

/**
 * Finds the process that listens on the port $1, and prints what libfaketime does to it. The other arguments are the
 * library's variables. It prints nothing where it cannot tell, as in an image without these programs.
 */
const examineListener = `
  port=$(printf %04X "$1"); shift
  for process in /proc/[0-9]*; do
    for inode in $(cat "$process"/net/tcp "$process"/net/tcp6 | awk -v port=":$port$" '$4 == "0A" && $2 ~ port { print $10 }'); do
      ls -l "$process/fd" | grep -qF "socket:[$inode]" && program=$(readlink "$process/exe") || continue
      if ! grep -q faketime "$process/maps" || grep -q 'Go buildinf:' "$process/exe"; then echo ignored
      else case \${program##*/} in
        python*) env "$@" "$program" -Ic 'import time; time.sleep(0.001)' && echo heeded || echo broken ;;
        *) echo heeded ;;
      esac fi
      exit
    done
  done 2>/dev/null`;

/** Moves the wall clocks of servers that run with libfaketime, which reads an offset from a file in the node's folder. */
export class ServerClocks {
  readonly #machines: Machines;
  readonly #library: string;
  readonly #offsetsMs = new Map<Node, number>();

  private constructor(machines: Machines, library: string) {
    this.#machines = machines;
    this.#library = library;
  }

  /** Looks for libfaketime where the servers run, which may be inside their image. */
  static async find(machines: Machines): Promise<ServerClocks | undefined> {
    const script = `for path in ${fakeTimeLibraries.join(' ')}; do [ -e "$path" ] && echo "$path" && exit; done; exit 1`;
    const found = await machines.run(machines.nodes[0], { command: '/bin/sh', args: ['-c', script] }, commandTimeoutMs);
    return found.failure ? undefined : new ServerClocks(machines, found.output.trim());
  }

  /** What a server must be started with. Until the file exists, its clock is right. */
  environment(node: Node): Record<string, string> {
    return fakeTimeEnvironment(this.#library, this.#file(node));
  }

  /** What libfaketime does to the running server. Before 0.9.11 it makes `time.sleep` throw in Python 3.11 and later. */
  async effectOnServer(port: number): Promise<'heeded' | 'ignored' | 'broken' | undefined> {
    const [node] = this.#machines.nodes;
    const variables = Object.entries(this.environment(node)).map((pair) => pair.join('='));
    const args = [String(port), ...variables];
    // In namespaces the host's shell sees the server's processes, and in a container a command of the node does.
    const seenByHost = await this.#machines.shell(node, examineListener, ...args).catch(() => '');
    const command = { command: '/bin/sh', args: ['-c', examineListener, 'sh', ...args] };
    const output = seenByHost || (await this.#machines.run(node, command, commandTimeoutMs)).output;
    return (['heeded', 'ignored', 'broken'] as const).find((effect) => output.trim() === effect);
  }

  /** It has landed if the server read the file meanwhile. A Go program never does, since it asks the kernel directly. */
  async jump(name: string, byMs: number): Promise<Heal> {
    const node = this.#machines.nodes.find((it) => it.name === name)!;
    await this.#setOffset(node, byMs);
    return async () => {
      const [readAt, writtenAt] = (await this.#run(node, 'stat -c "%x|%y" "$1"')).trim().split('|');
      await this.#setOffset(node, 0);
      return readAt > writtenAt;
    };
  }

  /** Writes the file again, after the node's folder has been replaced. */
  async rewrite(node: Node): Promise<void> {
    if (this.#offsetsMs.has(node)) await this.#setOffset(node, this.#offsetsMs.get(node)!);
  }

  async #setOffset(node: Node, ms: number): Promise<void> {
    this.#offsetsMs.set(node, ms);
    // A rename, so that the server never reads half a file.
    await this.#run(node, 'printf %s "$2" > "$1.new" && mv "$1.new" "$1"', offsetText(ms));
  }

  #file(node: Node): string {
    return `${this.#machines.directory(node)}/.clock-offset`;
  }

  async #run(node: Node, script: string, ...args: string[]): Promise<string> {
    const command = { command: '/bin/sh', args: ['-c', script, 'sh', this.#file(node), ...args] };
    const { failure, output } = await this.#machines.run(node, command, commandTimeoutMs);
    if (failure) throw new Error(`moving the clock of ${node.name} ${failure}: ${output.trim()}`);
    return output;
  }
}
