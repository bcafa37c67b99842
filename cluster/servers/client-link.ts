import type { Recipe } from '../../adapters/backend.ts';
import type { Allowed } from '../client-host/allow.ts';
import { ClientHost, newClientAddress } from '../client-host/host.ts';
import { ProxyLink } from '../proxy/link.ts';
import { PacketDrops } from '../proxy/packet-drops.ts';
import { isFromThisUser } from '../proxy/same-user.ts';
import type { Machines } from './host.ts';

/** What the clients of a cluster may reach besides it, and where they say what else they tried. */
export interface ClientPolicy {
  allowed: readonly Allowed[];
  note(this: void, text: string): void;
}

/** Whether a client in this machine's network could be sent to an address that is somebody else's. */
export const leadsOffMachine = ({ routedHere }: Machines, { announces }: Recipe): boolean => announces && !routedHere;

/** Opens a client's link to every node, and makes the host from which its processes reach that link. */
export async function linkClient(machines: Machines, recipe: Recipe, client: number, { allowed, note }: ClientPolicy) {
  const address = newClientAddress();
  const hosts = machines.nodes.map((node) => node.host);
  const drops: PacketDrops = new PacketDrops(
    (cutOff) => host.dropPackets(cutOff),
    async (cutOff) => machines.dropPackets?.(address, cutOff) ?? (async () => false),
  );
  const link = new ProxyLink(async (server) => drops.add(await machines.dial(server, address)), {
    admits: isFromThisUser,
    showsWords: true,
    dropPackets: (isCutOff) => drops.begin(hosts.filter(isCutOff)),
  });
  for (const node of hosts) await link.serve(node, recipe.ports);
  const servers = hosts.flatMap((node) => recipe.ports.map((port) => ({ host: node, port })));
  const host = new ClientHost(client, note, {
    address,
    routes: servers.map((server) => ({ server, loopback: link.route(server) })),
    accept: (socket, server) => link.accept(drops.add(socket), server),
    allowed,
    leadsOffMachine: leadsOffMachine(machines, recipe),
  });
  return { link, host };
}
