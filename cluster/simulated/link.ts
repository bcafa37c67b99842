import type { Timing } from '../../adapters/backend.ts';
import { NotApplied } from '../../adapters/contract.ts';
import type { Direction, Ending, Kind } from '../../nemesis/rule.ts';
import { type LinkConnection, RuledLink } from '../ruled-link.ts';
import type { SimulatedCluster } from './cluster.ts';
import type { Environment } from './environment.ts';

/** A message takes a few milliseconds, and now and then much longer, so that it is overtaken. */
const usualDelayMs = 4;
const longestDelayMs = 100;
const stragglerOdds = 200;

/** The simulated network between one client and its node. It has one connection at a time. */
export class SimulatedLink extends RuledLink {
  readonly #environment: Environment;
  readonly #timeoutMs: number;
  readonly #longestDelayMs: number;
  /** A function for each request that the client waits for, which makes it fail. */
  readonly #waiting = new Set<(error: Error) => void>();
  #connection: LinkConnection | undefined;
  /** Whether the client takes its connection for open. If it ended while idle, the next request finds that out. */
  #believed = false;

  constructor(
    readonly cluster: SimulatedCluster,
    readonly node: string,
    environment: Environment,
    { timeoutMs, ttlMs }: Pick<Timing, 'timeoutMs' | 'ttlMs'>,
  ) {
    super(environment);
    this.#environment = environment;
    this.#timeoutMs = timeoutMs;
    // Without a fault, no delay may cost a sound elector its lease.
    this.#longestDelayMs = Math.min(longestDelayMs, Math.floor(ttlMs / 10));
  }

  /**
   * Has the node run `apply`, at most once, and perhaps long after the client has given up. A `local` request needs
   * only the node itself, and no leader. `words` name it to a watcher.
   */
  request<Reply>(words: string, apply: () => Reply, local = false): Promise<Reply> {
    const { cluster, node } = this;
    cluster.requests++;
    const connects = !this.#believed;
    const connection = connects ? this.#connect() : this.#connection!;
    const number = this.count(connection);
    return new Promise((resolve, reject) => {
      const end = (settle: () => void): void => {
        cancelTimeout();
        this.#waiting.delete(fail);
        settle();
      };
      const fail = (error: Error): void => end(() => reject(error));
      const cancelTimeout = this.#environment.after(this.#timeoutMs, () => fail(new Error('timed out')));
      const send = (kind: Kind, direction: Direction, arrive: () => void, text?: () => string): void => {
        const content = text && (() => ({ bytes: 0, words: text() }));
        const passing = { kind, direction, number: kind === 'connect' ? 0 : number, content };
        this.pass(connection, passing, (ending) => (ending ? this.#end(connection, ending) : arrive()));
      };
      const close = (error: Error): void => this.#afterTransit(() => send('close', 'to-client', () => fail(error)));
      if (!this.open.has(connection)) {
        this.#believed = false;
        return close(new Error('connection reset'));
      }
      this.#waiting.add(fail);

      const serve = (): void => {
        if (cluster.state(node) === 'dead') return close(new NotApplied('connection refused'));
        const deaths = cluster.deaths.get(node);
        cluster.conditions.when(
          () => (local ? cluster.state(node) === 'running' : cluster.answers(node)),
          () => {
            if (cluster.deaths.get(node) !== deaths) return;
            const answer = apply();
            const text = () => (JSON.stringify(answer) ?? 'ok').slice(0, 60);
            this.#afterTransit(() => send('reply', 'to-client', () => end(() => resolve(answer)), text));
          },
        );
      };
      const ask = (): void => send('request', 'to-server', serve, () => words);
      this.#afterTransit(connects ? () => send('connect', 'to-server', ask) : ask);
    });
  }

  /** A stream from the node to the client: late under faults, but whole and in order, even across connections. */
  stream(): (deliver: () => void) => void {
    const queue: (() => void)[] = [];
    const push = (): void => {
      const connection = this.#connection!;
      const content = () => ({ bytes: 0, words: 'a change' });
      this.pass(connection, { kind: 'push', direction: 'to-client', content }, (ending) => {
        if (ending) this.#end(connection, ending);
        for (const deliver of queue.splice(0)) deliver();
      });
    };
    return (deliver) => {
      if (queue.push(deliver) > 1) return;
      this.cluster.conditions.when(
        () => this.cluster.serves(this.node),
        () => this.#afterTransit(push),
      );
    };
  }

  #connect(): LinkConnection {
    const connection: LinkConnection = this.newConnection(this.node, () => this.#end(connection, 'reset'));
    this.open.add(connection);
    this.#believed = true;
    return (this.#connection = connection);
  }

  #end(connection: LinkConnection, ending: Ending): void {
    if (!this.open.delete(connection)) return;
    this.#believed = this.#waiting.size === 0;
    for (const fail of this.#waiting) fail(new Error(ending === 'lose' ? 'connection closed' : 'connection reset'));
  }

  #afterTransit(arrive: () => void): void {
    const straggles = this.#environment.between(1, stragglerOdds) === 1;
    this.#environment.after(this.#environment.between(1, straggles ? this.#longestDelayMs : usualDelayMs), arrive);
  }
}
