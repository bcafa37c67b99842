import type { NodeRoute } from '../cluster.ts';
import { type Fault, pastFailover, rotated, serversOf } from '../fault.ts';
import { listed } from '../lists.ts';

/** Splits the nodes, which come in a random order. */
type Shape = (nodes: string[], leader: string) => { description: string; targets: string[]; routes: NodeRoute[] };

const from = (senders: string[], receivers: string[]): NodeRoute[] =>
  senders.flatMap((sender) => receivers.map((receiver): NodeRoute => [sender, receiver]));

function apart(some: string[], others: string[], note = ''): ReturnType<Shape> {
  return {
    description: `${listed(some.toSorted())} ${some.length > 1 ? 'were' : 'was'} cut off from ${listed(others.toSorted())}${note}`,
    targets: some.toSorted(),
    routes: [...from(some, others), ...from(others, some)],
  };
}

const without = (nodes: string[], left: string): string[] => nodes.filter((node) => node !== left);

const leaderAlone: Shape = (nodes, leader) => apart([leader], without(nodes, leader));

const minority: Shape = (nodes) => {
  const size = Math.max(1, Math.floor((nodes.length - 1) / 2));
  return apart(nodes.slice(0, size), nodes.slice(size));
};

/** Two sides that each form a majority with the node between them. */
const bridge: Shape = (nodes, leader) => {
  const [middle, ...rest] = without(nodes, leader);
  const half = Math.floor(rest.length / 2);
  return apart([leader, ...rest.slice(0, half)], rest.slice(half), `, while ${middle} still reached both sides`);
};

const oneWay: Shape = (nodes, leader) => {
  const others = without(nodes, leader).toSorted();
  return {
    description: `${leader} could send to ${listed(others)} but heard nothing back`,
    targets: [leader],
    routes: from(others, [leader]),
  };
};

/** Cuts the network between servers. Every other round isolates the leader; the rest take the other shapes in turn. */
export const partition: Fault = {
  name: 'partition',
  effect: 'servers',
  actsOn: 'network',
  holdMs: pastFailover,
  async aim(context, { round, offset, pick, targets }) {
    const servers = serversOf(context);
    const nodes = rotated(servers.nodes, pick);
    const [other] = rotated([minority, bridge, oneWay], offset + Math.floor(round / 2));
    const shape = round % 2 === 0 ? leaderAlone : other;
    const { routes, ...split } = targets
      ? apart(
          [...targets],
          nodes.filter((node) => !targets.includes(node)),
        )
      : shape(nodes, (await servers.leader()) ?? nodes[0]);
    return { ...split, inject: () => servers.block(routes) };
  },
};
