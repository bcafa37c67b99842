import type { Heal, NodeRoute, Servers } from '../../nemesis/cluster.ts';
import { Data, longestLagMs } from './data.ts';
import { Conditions, type Environment } from './environment.ts';

/** How long a node is down when `data-loss` restarts it. */
const restartMs = 50;

type Replication = 'quorum' | 'asynchronous';

/**
 * A consensus cluster seen from outside: there is one copy of the data, and a node can reach it only while it is in
 * touch with a leader that is in touch with a majority. With asynchronous replication, a leader that loses its majority
 * goes on alone, and the next one lacks its last writes.
 */
export class SimulatedCluster implements Servers {
  readonly nodes: readonly string[];
  data: Data;
  readonly watchers = new Set<(key: string, value: string | null) => void>();
  readonly conditions = new Conditions();
  /** What each node that is out of touch last saw. */
  readonly lastSeen = new Map<string, Data>();
  /** Counts a node's deaths, with each of which it forgets the requests that it held. */
  readonly deaths = new Map<string, number>();
  /** Counts the requests sent. */
  requests = 0;

  readonly #environment: Environment;
  readonly #electionMs: number;
  readonly #replication: Replication;
  /** Within the 1% that the checker allows a store's clock. */
  readonly #clockRate: number;
  /** The data of former leaders that have not heard of their successor. */
  readonly #forks = new Map<string, Data>();
  readonly #stopped = new Map<string, 'paused' | 'dead'>();
  readonly #partitions = new Set<{ routes: readonly NodeRoute[] }>();
  /** The nodes that have lost their data and have not yet copied the leader's, each with what it has left. */
  readonly #behind = new Map<string, Data>();
  #leader: string | undefined;
  #cancelElection = (): void => {};

  constructor(nodes: readonly string[], environment: Environment, electionMs: number, replication: Replication) {
    this.data = new Data(() => environment.now());
    this.#replication = replication;
    this.#clockRate = 1 + environment.between(-50, 50) / 10_000;
    this.nodes = nodes;
    this.#environment = environment;
    this.#electionMs = electionMs;
    this.#leader = nodes[0];
  }

  /** The time by which leases run out. */
  now(): number {
    return this.#environment.now() * this.#clockRate;
  }

  dataAt(node: string): Data {
    return this.#forks.get(node) ?? this.data;
  }

  /** Whether a node takes requests, rightly or not. */
  answers(node: string): boolean {
    return this.serves(node) || (this.#forks.has(node) && !this.#stopped.has(node));
  }

  state(node: string): 'running' | 'paused' | 'dead' {
    return this.#stopped.get(node) ?? 'running';
  }

  serves(node: string): boolean {
    return this.#leader !== undefined && this.#inTouch(node, this.#leader);
  }

  async leader(): Promise<string | undefined> {
    return this.#leader;
  }

  async block(routes: readonly NodeRoute[]): Promise<Heal> {
    const partition = { routes };
    this.#partitions.add(partition);
    return this.#until(() => this.#partitions.delete(partition));
  }

  async pause(node: string): Promise<Heal> {
    this.#stopped.set(node, 'paused');
    return this.#until(() => this.#stopped.delete(node));
  }

  async kill(node: string): Promise<Heal> {
    this.#stopped.set(node, 'dead');
    this.#forgetRequests(node);
    return this.#until(() => this.#stopped.delete(node));
  }

  restartEmpty(node: string): Promise<Heal> {
    return this.#restartOn(node, new Data(() => this.#environment.now()));
  }

  async copyData(node: string): Promise<() => Promise<Heal>> {
    const copy = (this.lastSeen.get(node) ?? this.dataAt(node)).copy();
    return () => this.#restartOn(node, copy);
  }

  settle(): Promise<void> {
    return new Promise((resolve) => this.conditions.when(() => this.nodes.every((node) => this.serves(node)), resolve));
  }

  #forgetRequests(node: string): void {
    this.deaths.set(node, (this.deaths.get(node) ?? 0) + 1);
  }

  /**
   * A consensus cluster loses data only if every node does. With asynchronous replication, a leader that restarts at
   * once is still the leader, and the others copy what it has left.
   */
  async #restartOn(node: string, left: Data): Promise<Heal> {
    if (this.#replication === 'asynchronous' && node === this.#leader) {
      this.#forgetRequests(node);
      this.data = left;
      return async () => true;
    }
    this.#forks.delete(node);
    this.#behind.set(node, left);
    if (this.#behind.size === this.nodes.length) this.data = left;
    const restart = await this.kill(node);
    const restarted = new Promise((resolve) => this.#environment.after(restartMs, () => resolve(restart())));
    return () => restarted.then(() => true);
  }

  /** A fault has landed if a request was sent meanwhile, if it held up an earlier message, or if it cost the store data. */
  #until(undo: () => void): Heal {
    const [requestsBefore, dataBefore] = [this.requests, this.data];
    this.#rearrange();
    return async () => {
      const landed = this.requests > requestsBefore || this.conditions.anyWaiting() || this.data !== dataBefore;
      undo();
      this.#rearrange();
      return landed;
    };
  }

  #inTouch(a: string, b: string): boolean {
    if (this.#stopped.has(a) || this.#stopped.has(b)) return false;
    const joins = ([from, to]: NodeRoute): boolean => (from === a && to === b) || (from === b && to === a);
    for (const { routes } of this.#partitions) if (routes.some(joins)) return false;
    return true;
  }

  #hasMajority(node: string): boolean {
    return this.nodes.filter((other) => this.#inTouch(node, other)).length > this.nodes.length / 2;
  }

  #depose(leader: string): void {
    this.#leader = undefined;
    if (this.#replication === 'quorum') return;
    this.#forks.set(leader, this.data);
    this.data = this.data.copy(this.#environment.between(0, longestLagMs));
  }

  #rearrange(): void {
    if (this.#leader !== undefined && !this.#hasMajority(this.#leader)) this.#depose(this.#leader);
    this.#cancelElection();
    const candidates = this.#leader === undefined ? this.nodes.filter((node) => this.#hasMajority(node)) : [];
    if (candidates.length > 0) {
      this.#cancelElection = this.#environment.after(this.#environment.between(1, this.#electionMs), () => {
        this.#leader = candidates[this.#environment.between(0, candidates.length - 1)];
        this.#rearrange();
      });
    }
    for (const node of this.nodes) {
      if (this.serves(node)) {
        this.#forks.delete(node);
        this.#behind.delete(node);
      }
      if (this.answers(node)) this.lastSeen.delete(node);
      else if (!this.lastSeen.has(node)) this.lastSeen.set(node, this.data.copy());
    }
    this.conditions.changed();
  }
}
