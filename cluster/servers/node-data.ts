import { posix } from 'node:path';
import type { Node, Recipe } from '../../adapters/backend.ts';
import type { RunContext } from '../testbed.ts';
import type { Machines } from './host.ts';

/** Copies lie beside the node's folder, where its servers do not look. */
const copyPath = (machines: Machines, node: Node, name: string): string => `${machines.directory(node)}.${name}`;

/** A file travels as one argument of a command. */
const largestSharedFile = 32_000;

let copies = 0;

async function save(machines: Machines, node: Node, name: string): Promise<void> {
  // A user's sidecar image needs `cp` only for the faults that restore a copy.
  await machines.shell(node, 'command -v cp >/dev/null || exit 0; cp -a . "$1"', copyPath(machines, node, name));
}

async function restore(machines: Machines, node: Node, name: string): Promise<void> {
  await machines.shell(node, 'rm -rf ./* ./.[!.]* ./..?*; cp -a "$1/." .', copyPath(machines, node, name));
}

/** Puts a killed node's folder back as it was before its first start, with its settings and the work of its setup. */
export const resetData = (machines: Machines, node: Node): Promise<void> => restore(machines, node, 'initial');

/** Copies the folder of a paused or killed node. The function that it returns puts the copy back on the killed node, once. */
export async function copyData(machines: Machines, node: Node): Promise<() => Promise<void>> {
  const name = `copy-${++copies}`;
  await save(machines, node, name);
  return async () => {
    await restore(machines, node, name);
    await machines.shell(node, 'rm -rf "$1"', copyPath(machines, node, name));
  };
}

/** The server runs as another user, and may rewrite its files. */
const writeFile = (machines: Machines, node: Node, path: string, content: string): Promise<unknown> =>
  machines.shell(node, 'umask 0; mkdir -p -- "$1"; printf %s "$3" > "$2"', posix.dirname(path), path, content);

const listFiles = `
  list() {
    for path in "$1"/* "$1"/.[!.]*; do
      if [ -d "$path" ]; then [ -L "$path" ] || list "$path"
      elif [ -f "$path" ]; then printf '%s//' "$path"
      fi
    done
  }
  list .`;

/** The copies belong to the server's user and to nobody else, as a private key must. */
const writeShared = 'umask 077; mkdir -p "${1%/*}" && printf %s "$2" > "$1" && chmod "$3" "$1"';

async function copyFiles(machines: Machines, from: Node, to: readonly Node[], timeoutMs: number): Promise<void> {
  if (to.length === 0) return;
  for (const file of (await machines.shell(from, listFiles)).split('//').filter(Boolean)) {
    const content = await machines.shell(from, 'cat "$1"', file);
    if (/[\0\ufffd]/.test(content) || content.length > largestSharedFile) {
      throw new Error(
        `shared-setup left ${file.slice(2)}, but only text files of up to 32 KB are copied; encode it with base64`,
      );
    }
    const mode = await machines.shell(from, 'if [ -x "$1" ]; then printf 700; else printf 600; fi', file);
    const command = { command: '/bin/sh', args: ['-c', writeShared, 'sh', file, content, mode] };
    for (const { failure } of await Promise.all(to.map((node) => machines.run(node, command, timeoutMs)))) {
      if (failure) throw new Error(`copying ${file.slice(2)} of shared-setup ${failure}`);
    }
  }
}

async function prepareAll(machines: Machines, recipe: Recipe, log: RunContext['log']): Promise<void> {
  const { nodes } = machines;
  async function runSetup(name: string, setup: Recipe['setup'], node: Node): Promise<void> {
    if (!setup) return;
    const { failure, output } = await machines.run(
      node,
      setup(node, nodes, machines.directory(node)),
      recipe.startupMs,
    );
    if (output) log(`${node.name}-${name}`, output);
    if (failure) throw new Error(`${name} on ${node.name} ${failure}`);
  }
  async function prepare(node: Node): Promise<void> {
    for (const { files = {} } of recipe.servers(node, nodes, machines.directory(node))) {
      for (const [path, content] of Object.entries(files)) await writeFile(machines, node, path, content);
    }
    await runSetup('setup', recipe.setup, node);
    await save(machines, node, 'initial');
  }

  await runSetup('shared-setup', recipe.sharedSetup, nodes[0]);
  if (recipe.sharedSetup) await copyFiles(machines, nodes[0], nodes.slice(1), recipe.startupMs);
  await Promise.all(nodes.map(prepare));
}

/** Writes the files of every node and runs its setup. It gives up at once if it is interrupted. */
export function prepareNodes(machines: Machines, recipe: Recipe, log: RunContext['log'], interrupted: AbortSignal) {
  return new Promise<void>((resolve, reject) => {
    const giveUp = (): void => reject(new Error('the cluster did not start: it was interrupted'));
    interrupted.addEventListener('abort', giveUp);
    prepareAll(machines, recipe, log)
      .then(resolve, reject)
      .finally(() => interrupted.removeEventListener('abort', giveUp));
  });
}
