import type { Node } from '../backend.ts';

/** An option must not change how the shell or the loader finds programs, nor pass for one of the node's own variables. */
const reserved = /^(PATH|HOME|IFS|ENV|BASH_ENV|PWD|LD_\w+|NODE_(ID|HOST|HOSTS|DIR))$/;

/** `--set pool-size=2` sets both `pool_size` and `POOL_SIZE`. Where two keys meet, the one spelt that way wins. */
export function optionVariables(options: Readonly<Record<string, string | number>>): Record<string, string> {
  const asTyped = Object.entries(options).map(([key, value]) => [key.replace(/\W/g, '_'), String(value)]);
  const inCapitals = asTyped.map(([name, value]) => [name.toUpperCase(), value]);
  return Object.fromEntries([...inCapitals, ...asTyped].filter(([name]) => /^\D/.test(name) && !reserved.test(name)));
}

export const nodeVariables = (node: Node, nodes: readonly Node[], directory: string): Record<string, string> => ({
  NODE_ID: String(nodes.findIndex(({ name }) => name === node.name) + 1),
  NODE_HOST: node.host,
  NODE_HOSTS: nodes.map(({ host }) => host).join(' '),
  NODE_DIR: directory,
});
