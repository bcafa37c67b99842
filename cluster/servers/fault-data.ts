import type { Node } from '../../adapters/backend.ts';
import type { Machines } from './host.ts';

/** A server's own output and its pid file are no data. Deeper down, a `.log` is more often a write-ahead log. */
const printFirstNewerFile = `
  marker=$1
  search() {
    for path in "$1"/* "$1"/.[!.]*; do
      case $path in ./.clock-offset* | *.pid) continue ;; ./*/*) ;; *.log | *.out) continue ;; esac
      if [ -L "$path" ]; then continue
      elif [ -d "$path" ]; then search "$path"
      elif [ "$path" -nt "$marker" ]; then echo "$path"; exit
      fi
    done
  }
  search .`;

/**
 * Notes the time, and returns a function that tells whether a file in the node's folder was written since. If none was,
 * the server keeps its data elsewhere or not at all, and replacing the folder would test nothing.
 */
export async function watchForWrites(machines: Machines, node: Node, name: string): Promise<() => Promise<boolean>> {
  const marker = `${machines.directory(node)}.${name}-time`;
  await machines.shell(node, ': > "$1"', marker);
  return async () => (await machines.shell(node, printFirstNewerFile, marker)) !== '';
}
