import type { Timing } from '../adapters/backend.ts';
import type { AdapterContext, Store } from '../adapters/contract.ts';
import type { Clock } from '../nemesis/clock.ts';
import type { Link, Servers } from '../nemesis/cluster.ts';
import type { ClientHost } from './client-host/host.ts';

/** Where a run tells what it is doing, and how it learns that it must stop. */
export interface RunContext {
  /** Takes what a server or an adapter prints. `name` is such as `n1-etcd`. */
  log(this: void, name: string, text: string): void;
  progress(this: void, text: string): void;
  note(this: void, text: string): void;
  interrupted: AbortSignal;
}

/** A running store, real or simulated, ready for clients. */
export interface Testbed {
  host: string;
  /** What the server calls itself, such as `etcd 3.4.23`. */
  server: string;
  timing: Timing;
  /** Absent where the servers are not ours to disturb. */
  servers?: Servers;
  /** What every key must start with, on a cluster that holds other data. */
  prefix?: string;
  /** In virtual time, where a run must repeat exactly: what stands in a key for the run, and the time since 1970. */
  runId?: string;
  wallTime?: () => number;
  /** Values, and paths of files, that a user's adapter needs in order to log in. `--set` overrides them. */
  adapterOptions?: Record<string, string>;
  /** Asks the servers something that they answer late if they are stalled. For a store with no client of ours. */
  probe?: () => Promise<unknown>;
  /** Makes a client, at home on the node that its number gives it. `timeoutMs` and `ttlMs` replace those of `timing`. */
  connect(client: number, timeoutMs?: number, ttlMs?: number): Promise<ClientConnection>;
  /** Runs `work` on a clock that starts at 0. */
  time<Result>(work: (clock: Clock) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

export interface ClientConnection {
  store: Store;
  link: Link;
  /** Where the processes of a user's adapter run. Absent in the simulation. */
  host?: ClientHost;
  /** What a user's adapter must dial to go through `link`. Absent in the simulation. */
  addresses?: Pick<AdapterContext, 'endpoints' | 'routes'>;
  close(): Promise<void>;
}

/** The link of a client that reaches its store without Fencepost. No fault can be injected into it. */
export const noLink: Link = {
  sent: () => 0,
  apply() {
    throw new Error('an adapter that finds its own store has no link of ours');
  },
};

export const nodeNames = (count: number): string[] => Array.from({ length: count }, (_, at) => `n${at + 1}`);
