import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { mask } from '../../secrets/mask.ts';
import { allDone } from '../all-done.ts';
import type { Image, Missing, Node, NodeAccess, NodeCommand, Recipe } from '../backend.ts';
import { ProcessTree } from '../processes/tree.ts';
import { installHint, searchPath } from '../programs.ts';
import type { BackendFile } from './schema.ts';
import { nodeVariables, optionVariables } from './variables.ts';

/** How long `ready`, `leader` and the like may take. A paused server leaves them waiting. */
const questionMs = 5000;

/** A port that Docker maps accepts even if nothing listens behind it, and then closes within this time. */
const refusalMs = 100;

async function accepts(machines: NodeAccess, node: Node, port: number): Promise<boolean> {
  const socket = await machines.dial({ host: node.host, port }).catch(() => {});
  if (!socket) return false;
  const greeted = once(socket, 'data').then(() => true);
  const closed = once(socket.resume(), 'close').then(() => false);
  return Promise.race([greeted, closed, sleep(refusalMs, true)])
    .catch(() => false)
    .finally(() => socket.on('error', () => {}).destroy());
}

async function succeeds(check: string, variables: Record<string, string>): Promise<boolean> {
  const tree = new ProcessTree(['/bin/sh', '-c', check], {
    env: { ...variables, PATH: searchPath() },
    stdio: 'ignore',
  });
  const timer = setTimeout(() => void tree.kill(), 4 * questionMs);
  return (await tree.ended.finally(() => clearTimeout(timer))).succeeded;
}

/** What the checks under `needs` find missing on this machine. */
async function missingNeeds({ needs }: BackendFile, variables: Record<string, string>): Promise<Missing[]> {
  const met = await Promise.all(needs.map(({ check }) => succeeds(check, variables)));
  return needs
    .filter((_, at) => !met[at])
    .map(({ what, install }) => ({ what, install: typeof install === 'string' ? install : installHint(install) }));
}

function imageOf(file: BackendFile): Image | undefined {
  const variable = `FENCEPOST_${file.name.toUpperCase().replace(/\W/g, '_')}_IMAGE`;
  const name = file.image ?? process.env[variable]?.trim();
  return name ? { name, variable, memoryMb: file['memory-mb'] } : undefined;
}

const lastLine = (output: string): string => mask(output).trim().split('\n').at(-1)!.slice(0, 200);

export function fileRecipe(file: BackendFile, options: Readonly<Record<string, string | number>>): Recipe {
  const variables = optionVariables(options);
  const startupMs = file.timing['startup-ms'];

  const onNode =
    (script: string, ...args: string[]) =>
    (node: Node, nodes: readonly Node[], directory: string): NodeCommand => ({
      command: '/bin/sh',
      args: ['-c', script, 'sh', ...args],
      env: { ...variables, ...nodeVariables(node, nodes, directory) },
    });

  const run = (machines: NodeAccess, node: Node, script: string, ...args: string[]) =>
    machines.run(node, onNode(script, ...args)(node, machines.nodes, machines.directory(node)), questionMs);

  /** Returns what the script printed. If it fails, the error says so in the name of the file's `field`. */
  async function outputOf(field: string, machines: NodeAccess, node: Node, script: string, ...args: string[]) {
    const { failure, output } = await run(machines, node, script, ...args);
    if (!failure) return output;
    const printed = lastLine(output) && ` after printing "${lastLine(output)}"`;
    throw new Error(`${field} on ${node.name} ${failure}${printed}`);
  }

  async function runReady(machines: NodeAccess, node: Node): Promise<void> {
    if (file.ready) await outputOf('ready', machines, node, file.ready);
  }

  async function nodeReady(machines: NodeAccess, node: Node): Promise<void> {
    const [port] = file.ports;
    if (!(await accepts(machines, node, port))) {
      throw new Error(`nothing listens on ${node.name} at port ${port} of NODE_HOST (${node.host})`);
    }
    await runReady(machines, node);
  }

  return {
    missing: () => missingNeeds(file, variables),
    image: imageOf(file),
    ports: file.ports,
    announces: file.announces,
    sharedSetup: file['shared-setup'] === undefined ? undefined : onNode(file['shared-setup']),
    setup: file.setup === undefined ? undefined : onNode(file.setup),
    servers: (...where) => [{ name: file.name, ...onNode(file.start)(...where) }],
    startupMs,
    async ready(_, machines) {
      await allDone(machines.nodes.map((node) => nodeReady(machines, node)));
    },
    probe: file.ready ? (machines) => allDone(machines.nodes.map((node) => runReady(machines, node))) : undefined,
    async leader(_, machines) {
      const { nodes } = machines;
      if (nodes.length === 1 || !file.leader) return nodes.length === 1 ? nodes[0].host : undefined;
      const claims = nodes.map((node) => outputOf('leader', machines, node, file.leader!).then(() => node.host));
      return Promise.any(claims).catch(() => undefined);
    },
    async checkLeader(machines) {
      const { nodes } = machines;
      if (nodes.length === 1 || !file.leader) return undefined;
      const answers = await Promise.all(nodes.map((node) => run(machines, node, file.leader!)));
      const unrunnable = answers.find(({ failure }) => /code 12[67]$/.test(failure ?? ''));
      if (unrunnable) throw new Error(`the command leader could not be run: ${lastLine(unrunnable.output)}`);
      if (answers.some(({ failure }) => failure)) return undefined;
      return 'the command leader exits with 0 on every node, so faults that aim at the leader may miss it';
    },
    async version(_, machines) {
      if (!file.version) return file.name;
      return lastLine(await outputOf('version', machines, machines.nodes[0], file.version)) || file.name;
    },
    async adapterOptions(machines) {
      const entries = Object.entries(file.adapter).map(async ([key, value]) => {
        if (typeof value === 'string') return [key, value] as const;
        const content = await outputOf(
          `reading adapter.${key}`,
          machines,
          machines.nodes[0],
          'cat -- "$1"',
          value.file,
        );
        return [key, content.replace(/\n+$/, '')] as const;
      });
      return Object.fromEntries(await Promise.all(entries));
    },
  };
}
