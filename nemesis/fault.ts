import type { Clock } from './clock.ts';
import { type ActorHandle, type ClientHandle, type Cluster, type Heal, healAll, type Servers } from './cluster.ts';
import { listed } from './lists.ts';

/** What a fault does to the clients that it strikes, or else `servers`. Judges go by this, and never by its name. */
export type Effect = 'pause' | 'crash' | 'link' | 'clock' | 'servers';

export interface Fault {
  name: string;
  effect: Effect;
  /** What it acts on. `network` needs several servers of ours, `servers` at least one, and `actors` client processes. */
  actsOn: 'network' | 'servers' | 'links' | 'clients' | 'actors' | 'clocks';
  /** What it needs for itself on each target. An overlapping fault that needs the same must choose other targets. */
  occupies?: 'process' | 'clock';
  /** How long it must last to matter. */
  holdMs(timing: FaultTiming): number;
  /** Chooses the targets, without touching them yet, or says why there are none. */
  aim(context: FaultContext, choice: Choice): Promise<Injection | { whyNot: string }>;
}

export interface FaultTiming {
  ttlMs: number;
  electionMs: number;
}

export interface FaultContext extends Cluster {
  clock: Clock;
  ttlMs: number;
  /** Whether an overlapping fault keeps this one from using the node or client. */
  isOccupied(this: void, target: string): boolean;
}

/** The random part of one scheduled fault. */
export interface Choice {
  /** How often the schedule has injected this fault before. */
  round: number;
  /** The same in every round, so that `offset + round` walks through all the variants of a fault. */
  offset: number;
  /** Picks the targets. */
  pick: number;
  /** The names of the targets, if they are not left to `pick`. */
  targets?: readonly string[];
  /** For `slow-reply`: how many requests of each client are answered in time, before replies are held. */
  promptReplies?: number;
  /** For `data-loss`: what the node restarts on, if that is not left to `round`. */
  data?: 'empty' | 'earlier';
}

export interface Injection {
  /** In the past tense, such as "n1 was cut off from n2 and n3". */
  description: string;
  /** The nodes and clients that it affects. For a partition, the nodes that are cut off. */
  targets: readonly string[];
  inject(): Promise<Heal>;
}

/** Long enough for a new leader to be elected and to hand out a lease that the old one granted. */
export const pastFailover = ({ electionMs, ttlMs }: FaultTiming): number => electionMs + 1.5 * ttlMs;

export function rotated<Item>(items: readonly Item[], by: number): Item[] {
  const start = by % items.length;
  return [...items.slice(start), ...items.slice(0, start)];
}

export function serversOf({ servers }: Cluster): Servers {
  if (!servers) throw new Error('this fault needs servers that Fencepost started');
  return servers;
}

/** The process that runs on a client, which must have the method that the fault is about to call. */
export function actorOf<Method extends keyof ActorHandle>({ name, actor }: ClientHandle, method: Method) {
  if (!actor?.[method]) throw new Error(`${name} has no process that this fault can reach`);
  return actor as Pick<Required<ActorHandle>, Method>;
}

export const actsOnServers = ({ actsOn }: Fault): boolean => actsOn === 'network' || actsOn === 'servers';

/** Whether a fault can be aimed at nodes, at clients, or at both. */
export const takesNodes = (fault: Fault): boolean => actsOnServers(fault) || fault.actsOn === 'clocks';
export const takesClients = (fault: Fault): boolean => !actsOnServers(fault);

/** Aims at one node: the leader in even rounds, since that is what tests failover, and any node in the others. */
export async function aimAtNode(
  context: FaultContext,
  { round, pick, targets }: Choice,
  happened: string,
  inject: (servers: Servers, node: string) => Promise<Heal>,
): Promise<Injection> {
  const servers = serversOf(context);
  const leader = await servers.leader();
  const preferred = [...(round % 2 === 0 && leader !== undefined ? [leader] : []), ...rotated(servers.nodes, pick)];
  const node = targets?.[0] ?? preferred.find((name) => !context.isOccupied(name)) ?? preferred[0];
  return {
    description: `${node}${node === leader ? ', the leader,' : ''} ${happened}`,
    targets: [node],
    inject: () => inject(servers, node),
  };
}

/** Aims at half of the clients, so that there is likely an owner among them and a rival among the rest. */
export function aimAtClients(
  { clients, isOccupied }: FaultContext,
  { pick, targets }: Choice,
  happened: string,
  inject: (client: ClientHandle) => Heal,
): Injection {
  const all = rotated(clients, pick).map(({ name }) => name);
  const free = all.filter((name) => !isOccupied(name));
  const chosen = targets ?? (free.length > 0 ? free : all).slice(0, Math.ceil(clients.length / 2));
  const victims = clients.filter(({ name }) => chosen.includes(name));
  const names = victims.map(({ name }) => name);
  return {
    description: `${names.length > 1 ? 'clients' : 'client'} ${listed(names)} ${happened}`,
    targets: names,
    inject: async () => healAll(victims.map(inject)),
  };
}
