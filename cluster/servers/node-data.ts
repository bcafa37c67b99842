import { posix } from 'node:path';
import type { Node, Recipe } from '../../adapters/backend.ts';
import type { RunContext } from '../testbed.ts';
import type { Machines } from './host.ts';

/** Copies lie beside the node's folder, where its servers do not look. */
const copyPath = (machines: Machines, node: Node, name: string): string => `${machines.directory(node)}.${name}`;

let copies = 0;

async function save(machines: Machines, node: Node, name: string): Promise<void> {
  await machines.shell(node, 'cp -a . "$1"', copyPath(machines, node, name));
}

async function restore(machines: Machines, node: Node, name: string): Promise<void> {
  await machines.shell(node, 'rm -rf ./* ./.[!.]* ./..?*; cp -a "$1/." .', copyPath(machines, node, name));
}

/** Puts a killed node's folder back as it was before its first start, with its settings and the work of its setup. */
export const resetData = (machines: Machines, node: Node): Promise<void> => restore(machines, node, 'initial');

/** Copies the folder of a paused or killed node. The function that it answers puts the copy back on the killed node, once. */
export async function copyData(machines: Machines, node: Node): Promise<() => Promise<void>> {
  const name = `copy-${++copies}`;
  await save(machines, node, name);
  return async () => {
    await restore(machines, node, name);
    await machines.shell(node, 'rm -rf "$1"', copyPath(machines, node, name));
  };
}

async function prepareNode(machines: Machines, node: Node, recipe: Recipe, log: RunContext['log']): Promise<void> {
  const directory = machines.directory(node);
  for (const { files = {} } of recipe.servers(node, machines.nodes, directory)) {
    for (const [path, content] of Object.entries(files)) {
      // The server runs as another user, and may rewrite its files.
      await machines.shell(node, 'umask 0; mkdir -p "$1"; printf %s "$3" > "$2"', posix.dirname(path), path, content);
    }
  }
  if (recipe.setup) {
    const { failure, output } = await machines.run(
      node,
      recipe.setup(node, machines.nodes, directory),
      recipe.startupMs,
    );
    if (output) log(`${node.name}-setup`, output);
    if (failure) throw new Error(`setup on ${node.name} ${failure}`);
  }
  await save(machines, node, 'initial');
}

/** Writes the files of every node and runs its setup. */
export function prepareNodes(machines: Machines, recipe: Recipe, log: RunContext['log'], interrupted: AbortSignal) {
  return new Promise<unknown>((resolve, reject) => {
    const giveUp = (): void => reject(new Error('the cluster did not start: it was interrupted'));
    interrupted.addEventListener('abort', giveUp);
    Promise.all(machines.nodes.map((node) => prepareNode(machines, node, recipe, log)))
      .then(resolve, reject)
      .finally(() => interrupted.removeEventListener('abort', giveUp));
  });
}
