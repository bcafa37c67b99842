import type { Node } from '../../adapters/backend.ts';
import { type Heal, healAll, type NodeRoute } from '../../nemesis/cluster.ts';
import type { Machines } from './host.ts';
import type { Nft } from './nft.ts';

let tables = 0;

/**
 * Drops the packets that arrive in a network and match, but for those that `first` deals with. It has landed if one came.
 * Each call has a table of its own, so faults can overlap. All count before any drops, so none hides a packet from another.
 */
async function drop(nft: Nft, match: string, first?: string): Promise<Heal> {
  const table = `ip fencepost${++tables}`;
  await nft(`add table ${table}
    add chain ${table} counting { type filter hook input priority 0; }
    add chain ${table} dropping { type filter hook input priority 1; }
    add rule ${table} counting ${match} counter comment "${table}"
    ${first ? `add rule ${table} dropping ${match} ${first}` : ''}
    add rule ${table} dropping ${match} drop`);
  return async () => {
    const listing = await nft(`list table ${table}`);
    await nft(`delete table ${table}`);
    return new RegExp(`counter packets [1-9].* comment "${table}"`).test(listing);
  };
}

/** Has each node drop what arrives by the routes. */
export async function dropPackets(machines: Machines, routes: readonly NodeRoute[]): Promise<Heal> {
  const sendersTo = (receiver: Node): string[] =>
    machines.nodes
      .filter((sender) => routes.some(([from, to]) => from === sender.name && to === receiver.name))
      .map(({ host }) => host);
  const dropping = machines.nodes
    .filter((node) => sendersTo(node).length > 0)
    .map((node) => drop((script) => machines.nft(node, script), `ip saddr { ${sendersTo(node).join(', ')} }`));
  return healAll(await Promise.all(dropping));
}

/**
 * Drops the TCP packets that one end sends to a link. The link itself holds back what it has for that end.
 *
 * A sender doubles its wait after each loss, so it could stay silent after a cut for as long again, while the history
 * says that all is well. It does not if it hears that the host is unreachable (RFC 6069). That ends no open connection,
 * but it would end an attempt to connect.
 */
export const dropToLink = (nft: Nft, match: string): Promise<Heal> =>
  drop(nft, match, 'tcp flags & (syn | rst) == 0 reject with icmp type host-unreachable');
