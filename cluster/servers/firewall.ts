import type { Node } from '../../adapters/backend.ts';
import type { Heal, Route } from '../../nemesis/cluster.ts';
import type { Machines } from './host.ts';

const table = 'ip fencepost';

/** Has each node drop what arrives by the routes. It has landed if the rules counted a packet. */
export async function dropPackets(machines: Machines, routes: readonly Route[]): Promise<Heal> {
  const sendersTo = (receiver: Node): string[] =>
    machines.nodes
      .filter((sender) => routes.some(([from, to]) => from === sender.name && to === receiver.name))
      .map(({ host }) => host);
  const receivers = machines.nodes.filter((node) => sendersTo(node).length > 0);

  await Promise.all(
    receivers.map((node) =>
      machines.nft(node, [
        `add table ${table};`,
        `add chain ${table} input { type filter hook input priority 0; };`,
        `add rule ${table} input ip saddr { ${sendersTo(node).join(', ')} } counter drop`,
      ]),
    ),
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
