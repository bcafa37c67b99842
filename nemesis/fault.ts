import type { ActorHandle, ClientHandle, Cluster, Heal, Servers } from './cluster.ts';

export interface Fault {
  name: string;
  /** What it strikes. `network` needs several servers of ours, `servers` at least one, and `actors` a protocol. */
  strikes: 'network' | 'servers' | 'links' | 'clients' | 'actors';
  /** How long it must last to matter. */
  holdMs(timing: Timing): number;
  /** Chooses the victims, without touching them yet. */
  aim(cluster: Cluster, choice: Choice): Promise<Injection>;
}

export interface Timing {
  ttlMs: number;
  electionMs: number;
}

/** The random part of one turn of a fault. */
export interface Choice {
  /** How often this fault has had its turn before. */
  round: number;
  /** The same in every round, so that `offset + round` walks through all the variants of a fault. */
  offset: number;
  /** Picks the victims. */
  pick: number;
  /** The names of the victims, if they are not left to `pick`. */
  targets?: readonly string[];
}

export interface Injection {
  /** In the past tense, such as "n1 was cut off from n2 and n3". */
  description: string;
  inject(): Promise<Heal>;
}

/** Long enough for a new leader to be elected and to hand out a lease that the old one granted. */
export const pastFailover = ({ electionMs, ttlMs }: Timing): number => electionMs + 1.5 * ttlMs;

const conjunction = new Intl.ListFormat('en-GB');

export const listed = (names: readonly string[]): string => conjunction.format(names);

export function rotated<Item>(items: readonly Item[], by: number): Item[] {
  const start = by % items.length;
  return [...items.slice(start), ...items.slice(0, start)];
}

export function serversOf({ servers }: Cluster): Servers {
  if (!servers) throw new Error('this fault needs servers that Fencepost started');
  return servers;
}

export function actorOf({ name, actor }: ClientHandle): ActorHandle {
  if (!actor) throw new Error(`this fault needs a protocol's process, and ${name} has none`);
  return actor;
}

export const strikesServers = ({ strikes }: Fault): boolean => strikes === 'network' || strikes === 'servers';

/** Strikes one node: the leader in even rounds, since that is what tests failover, and any node in the others. */
export async function strikeNode(
  cluster: Cluster,
  { round, pick, targets }: Choice,
  happened: string,
  inject: (servers: Servers, node: string) => Promise<Heal>,
): Promise<Injection> {
  const servers = serversOf(cluster);
  const leader = await servers.leader();
  const node = targets?.[0] ?? (round % 2 === 0 && leader !== undefined ? leader : rotated(servers.nodes, pick)[0]);
  return {
    description: `${node}${node === leader ? ', the leader,' : ''} ${happened}`,
    inject: () => inject(servers, node),
  };
}

/** Strikes half of the clients, so that there is likely an owner among them and a rival among the rest. */
export function strikeClients(
  { clients }: Cluster,
  { pick, targets }: Choice,
  happened: string,
  inject: (client: ClientHandle) => Heal,
): Injection {
  const chosen = new Set(rotated(clients, pick).slice(0, Math.ceil(clients.length / 2)));
  const victims = clients.filter((client) => targets?.includes(client.name) ?? chosen.has(client));
  return {
    description: `${victims.length > 1 ? 'clients' : 'client'} ${listed(victims.map(({ name }) => name))} ${happened}`,
    async inject() {
      const heals = victims.map(inject);
      return async () => (await Promise.all(heals.map((heal) => heal()))).includes(true);
    },
  };
}
