import type { Node } from '../../adapters/backend.ts';
import type { Heal, NodeRoute } from '../../nemesis/cluster.ts';
import type { Machines } from './host.ts';

let tables = 0;

/**
 * Has each node drop what arrives by the routes. It has landed if the rules counted a packet. Each call has tables of
 * its own, so partitions can overlap. They count before any of them drops, so that one does not hide a packet from another.
 */
export async function dropPackets(machines: Machines, routes: readonly NodeRoute[]): Promise<Heal> {
  const table = `ip fencepost${++tables}`;
  const sendersTo = (receiver: Node): string[] =>
    machines.nodes
      .filter((sender) => routes.some(([from, to]) => from === sender.name && to === receiver.name))
      .map(({ host }) => host);
  const receivers = machines.nodes.filter((node) => sendersTo(node).length > 0);

  await Promise.all(
    receivers.map((node) => {
      const fromSenders = `ip saddr { ${sendersTo(node).join(', ')} }`;
      return machines.nft(node, [
        `add table ${table};`,
        `add chain ${table} counting { type filter hook input priority 0; };`,
        `add chain ${table} dropping { type filter hook input priority 1; };`,
        `add rule ${table} counting ${fromSenders} counter;`,
        `add rule ${table} dropping ${fromSenders} drop`,
      ]);
    }),
  );
  return async () => {
    const listings = await Promise.all(
      receivers.map(async (node) => {
        const listing = await machines.nft(node, [`list table ${table}`]);
        await machines.nft(node, [`delete table ${table}`]);
        return listing;
      }),
    );
    return listings.some((listing) => /counter packets [1-9]/.test(listing));
  };
}
