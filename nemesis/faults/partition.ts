import { z } from 'zod';
import type { NodeRoute } from '../cluster.ts';
import { type Fault, pastFailover, rotated } from '../fault.ts';
import { listed } from '../lists.ts';

const parameters = z.object({
  /** A node that still reaches both sides. If it is itself cut off, the next one does. */
  bridge: z
    .string()
    .regex(/^n[1-9]$/, "give a node's name, such as n2")
    .optional(),
  /** Lets the nodes that are cut off still send. */
  'one-way': z.boolean('give true or false').optional(),
});

const routes = (senders: string[], receivers: string[]): NodeRoute[] =>
  senders.flatMap((sender) => receivers.map((receiver): NodeRoute => [sender, receiver]));

/** Cuts some nodes off from the others. */
export const partition: Fault<z.infer<typeof parameters>> = {
  name: 'partition',
  effect: 'servers',
  nodes: { count: 'some', claim: 'assumed' },
  holdMs: pastFailover,
  parameters,
  /** Every second one isolates the leader. The others take three shapes in turn. */
  draw({ nth, offset, nodes }) {
    if (nth % 2 === 0) return { on: ['leader'] };
    const minority = { on: nodes.slice(0, Math.max(1, Math.floor((nodes.length - 1) / 2))) };
    const bridged = nodes.length > 2 ? { on: ['leader'], bridge: nodes[0] } : minority;
    return [minority, bridged, { on: ['leader'], 'one-way': true }][(offset + Math.floor(nth / 2)) % 3];
  },
  aim({ nodes, servers }, { bridge, 'one-way': oneWay }) {
    const all = servers!.nodes;
    if (bridge && !all.includes(bridge)) return { whyNot: `there is no node ${bridge} to be its bridge` };
    const rest = rotated(all, bridge ? all.indexOf(bridge) : 0).filter((node) => !nodes.includes(node));
    const middle = bridge && rest.shift();
    // Each side of a bridge must form a majority with it.
    const joining = middle ? rest.splice(0, Math.floor(all.length / 2) - nodes.length) : [];
    const [some, others] = [[...nodes, ...joining].toSorted(), rest.toSorted()];
    if (others.length === 0) return { whyNot: 'no node is left for the other side' };
    const cut = oneWay
      ? `could send to ${listed(others)} but heard nothing back`
      : `${some.length > 1 ? 'were' : 'was'} cut off from ${listed(others)}`;
    return {
      description: `${listed(some)} ${cut}${middle ? `, while ${middle} still reached both sides` : ''}`,
      targets: some,
      inject: () => servers!.block([...(oneWay ? [] : routes(some, others)), ...routes(others, some)]),
    };
  },
};
