import type { Timing } from '../../adapters/backend.ts';
import { NotApplied } from '../../adapters/contract.ts';
import type { DelayRule, Direction, Heal, Link } from '../../nemesis/cluster.ts';
import { MessageDelays } from '../proxy/delays.ts';
import type { SimulatedCluster } from './cluster.ts';
import type { Environment } from './environment.ts';

/** A message takes a few milliseconds, and now and then much longer, so that it is overtaken. */
const usualDelayMs = 4;
const longestDelayMs = 100;
const stragglerOdds = 200;

/** The simulated network between one client and its node. */
export class SimulatedLink implements Link {
  readonly cluster: SimulatedCluster;
  readonly node: string;
  readonly #environment: Environment;
  readonly #timeoutMs: number;
  readonly #longestDelayMs: number;
  readonly #delays: MessageDelays<Direction>;
  /** The `lost-reply` faults in force, each with the number of replies that it has lost. */
  readonly #losses = new Set<{ count: number }>();
  /** A function for each request that the client waits for, which makes it fail. */
  readonly #open = new Set<(error: Error) => void>();
  /** `broken`: it was reset while idle, which the client finds out at its next request. */
  #connection: 'none' | 'open' | 'broken' = 'none';
  #sent = 0;

  constructor(
    cluster: SimulatedCluster,
    node: string,
    environment: Environment,
    { timeoutMs, ttlMs }: Pick<Timing, 'timeoutMs' | 'ttlMs'>,
  ) {
    this.cluster = cluster;
    this.node = node;
    this.#environment = environment;
    this.#timeoutMs = timeoutMs;
    // Without a fault, no delay may cost a sound elector its lease.
    this.#longestDelayMs = Math.min(longestDelayMs, Math.floor(ttlMs / 10));
    this.#delays = new MessageDelays((ms, callback) => environment.after(ms, callback));
  }

  sent(): number {
    return this.#sent;
  }

  cut(): Heal {
    return this.delay(() => Infinity);
  }

  delay(rule: DelayRule): Heal {
    return this.#delays.add(rule);
  }

  loseReplies(): Heal {
    const losses = { count: 0 };
    this.#losses.add(losses);
    return async () => {
      this.#losses.delete(losses);
      return losses.count > 0;
    };
  }

  reset(): boolean {
    if (this.#connection !== 'open') return false;
    this.#connection = this.#open.size > 0 ? 'none' : 'broken';
    for (const fail of this.#open) fail(new Error('connection reset'));
    return true;
  }

  /**
   * Has the node run `apply`, at most once, and perhaps long after the client has given up. A `local` request needs
   * only the node itself, and no leader.
   */
  request<Reply>(apply: () => Reply, local = false): Promise<Reply> {
    const { cluster, node } = this;
    cluster.requests++;
    this.#sent++;
    return new Promise((resolve, reject) => {
      const end = (settle: () => void): void => {
        cancelTimeout();
        this.#open.delete(fail);
        settle();
      };
      const fail = (error: Error): void => end(() => reject(error));
      const cancelTimeout = this.#environment.after(this.#timeoutMs, () => fail(new Error('timed out')));
      const reply = (settle: () => void): void => this.#carry('reply', () => end(settle));
      if (this.#connection === 'broken') {
        this.#connection = 'none';
        return reply(() => reject(new Error('connection reset')));
      }
      this.#connection = 'open';
      this.#open.add(fail);

      this.#carry('request', () => {
        if (cluster.state(node) === 'dead') return reply(() => reject(new NotApplied('connection refused')));
        const deaths = cluster.deaths.get(node);
        cluster.conditions.when(
          () => (local ? cluster.state(node) === 'running' : cluster.answers(node)),
          () => {
            if (cluster.deaths.get(node) !== deaths) return;
            const answer = apply();
            reply(this.#losesReply() ? () => reject(new Error('connection closed')) : () => resolve(answer));
          },
        );
      });
    });
  }

  /** A stream from the node to the client: late under faults, but whole and in order. */
  stream(): (deliver: () => void) => void {
    const queue: (() => void)[] = [];
    const sendFirst = (): void =>
      this.cluster.conditions.when(
        () => this.cluster.serves(this.node),
        () =>
          this.#carry('reply', () => {
            const due = queue.splice(0);
            for (const deliver of due) deliver();
          }),
      );
    return (deliver) => {
      if (queue.push(deliver) === 1) sendFirst();
    };
  }

  #carry(direction: Direction, arrive: () => void): void {
    const straggles = this.#environment.between(1, stragglerOdds) === 1;
    const transitMs = this.#environment.between(1, straggles ? this.#longestDelayMs : usualDelayMs);
    this.#environment.after(transitMs, () => this.#delays.pass(direction, arrive));
  }

  #losesReply(): boolean {
    // The first is always lost, so that the fault lands on a client that makes few calls too.
    const losing = [...this.#losses].filter(({ count }) => count === 0 || this.#environment.between(1, 4) === 1);
    for (const losses of losing) losses.count++;
    return losing.length > 0;
  }
}
