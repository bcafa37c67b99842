import type { z } from 'zod';
import type { Clock } from './clock.ts';
import { type ActorHandle, type ClientHandle, type Heal, healAll, type Servers } from './cluster.ts';
import { listed } from './lists.ts';
import { atPlace, messageAt } from './place.ts';
import type { Rule } from './rule.ts';
import type { Place } from './trigger.ts';

/** What a fault does to the clients that it strikes, or else `servers`. Judges go by this, and never by its name. */
export type Effect = 'pause' | 'crash' | 'link' | 'clock' | 'servers';

/** One kind of fault. `Parameters` are what a plan may say of it, besides its targets and its times. */
export interface Fault<Parameters extends object = object> {
  name: string;
  effect: Effect;
  /** Each is optional, and becomes a field of a scenario's faults. */
  parameters?: z.ZodObject & z.ZodType<Parameters>;
  /** Present if it strikes nodes. */
  nodes?: {
    count: 'one' | 'some' | 'all';
    /** Whether a store is taken to survive that, or only if its backend says so. Faults of clients need no claim. */
    claim: 'assumed' | 'explicit';
    /** What it needs besides servers that Fencepost started. */
    needs?: Ability;
  };
  /** Present if it strikes clients. */
  clients?: { needs: Ability };
  /** What it needs for itself on each target. An overlapping fault that needs the same must have other targets. */
  occupies?: 'process' | 'clock';
  /** Leaves a fault of nodes out of a run in which the user names no faults. */
  onRequest?: true;
  /** How long it must last to matter. */
  holdMs(this: void, timing: FaultTiming): number;
  /** Turns dice into its parameters, and into its targets if the usual ones do not suit it. */
  draw?(dice: Dice): Parameters & { on?: string[] };
  /** Says what it will do to its targets, without touching them yet, or why it can do nothing. */
  aim(strike: Strike, parameters: Parameters): Injection | { whyNot: string };
}

/** What a fault may need of a run. It cannot apply to a run that lacks it. */
export type Ability = 'servers' | 'server-clocks' | 'link' | 'pause' | 'crash' | 'shut-down' | 'drift' | 'move-clock';

export interface FaultTiming {
  ttlMs: number;
  electionMs: number;
  /** How long the store keeps a lease, if that is longer than the TTL. */
  takeoverMs?: number;
}

export interface Dice {
  /** How many faults of this kind come earlier in the plan. */
  nth: number;
  /** The same throughout a plan, so that `offset + nth` walks through all the variants of a fault. */
  offset: number;
  /** Any number, drawn for this fault alone. */
  pick: number;
  /** Every node, starting at a random one. */
  nodes: readonly string[];
}

/** A fault's targets, and what it may use. */
export interface Strike {
  nodes: readonly string[];
  clients: readonly ClientHandle[];
  /** Where its one client is, if that is what it waited for. */
  place?: Place;
  /** The node that leads now. It is looked up only for a fault that strikes nodes. */
  leader?: string;
  servers?: Servers;
  clock: Clock;
  /** The run's TTL, or the longest lease that the store has granted if that is more. */
  ttlMs: number;
}

export interface Injection {
  /** In the past tense, such as "n1 was cut off from n2 and n3". */
  description: string;
  /** The nodes and clients that it affects. For a partition, the nodes that are cut off. */
  targets: readonly string[];
  /** The healing that it returns is the proof that the fault landed. */
  inject(): Promise<Heal>;
}

/** Long enough for a new leader to be elected and to hand out a lease that the old one granted. */
export const pastFailover = ({ electionMs, ttlMs }: FaultTiming): number => electionMs + 1.5 * ttlMs;

/** Long enough for a lease to run out, and for a rival to take it. */
export const pastLease = ({ ttlMs }: FaultTiming): number => 1.6 * ttlMs;

export function rotated<Item>(items: readonly Item[], by: number): Item[] {
  const start = by % items.length;
  return [...items.slice(start), ...items.slice(0, start)];
}

/** The process that runs on a client, which must have the method that the fault is about to call. */
export function actorOf<Method extends keyof ActorHandle>({ name, actor }: ClientHandle, method: Method) {
  if (!actor?.[method]) throw new Error(`${name} has no process that this fault can reach`);
  return actor as Pick<Required<ActorHandle>, Method>;
}

export function onNode(
  { nodes: [node], leader, servers }: Strike,
  happened: string,
  inject: (servers: Servers, node: string) => Promise<Heal>,
): Injection {
  return {
    description: `${node}${node === leader ? ', the leader,' : ''} ${happened}`,
    targets: [node],
    inject: () => inject(servers!, node),
  };
}

export function onClients(
  { clients, place }: Strike,
  happened: string,
  inject: (client: ClientHandle) => Heal,
): Injection {
  const names = clients.map(({ name }) => name);
  return {
    description: `${names.length > 1 ? 'clients' : 'client'} ${listed(names)} ${happened}${place ? ` ${atPlace(place)}` : ''}`,
    targets: names,
    inject: async () => healAll(clients.map(inject)),
  };
}

/** A fault of the one request at a strike's place, or of its reply. */
export function onMessage(strike: Strike, which: 'request' | 'reply', happened: string, rule: Rule): Injection {
  const [{ name, link }] = strike.clients;
  const description = `${messageAt(name, strike.place!, which)} ${happened}`;
  return { description, targets: [name], inject: async () => link.apply(rule) };
}
