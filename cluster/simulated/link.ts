import { NotApplied } from '../../adapters/contract.ts';
import type { SimulatedCluster } from './cluster.ts';
import type { Environment, Heal } from './environment.ts';

/** A message takes a few milliseconds, and now and then much longer, so that it is overtaken. */
const usualDelayMs = 4;
const longestDelayMs = 100;
const stragglerOdds = 200;

/** The simulated way between one client and its node. */
export class SimulatedLink {
  readonly cluster: SimulatedCluster;
  readonly node: string;
  readonly #environment: Environment;
  readonly #timeoutMs: number;
  /** The fault in force, with the number of messages that it has struck. */
  #fault: { kind: 'cut' | 'lossy'; struck: number } | undefined;

  constructor(cluster: SimulatedCluster, node: string, environment: Environment, timeoutMs: number) {
    this.cluster = cluster;
    this.node = node;
    this.#environment = environment;
    this.#timeoutMs = timeoutMs;
  }

  cut(): Heal {
    return this.#begin('cut');
  }

  loseReplies(): Heal {
    return this.#begin('lossy');
  }

  /**
   * Has the node run `apply`, at most once, and perhaps long after the client has given up. A `local` request needs
   * only the node itself, and no leader.
   */
  request<Reply>(apply: () => Reply, local = false): Promise<Reply> {
    const { cluster, node } = this;
    cluster.requests++;
    return new Promise((resolve, reject) => {
      const cancelTimeout = this.#environment.after(this.#timeoutMs, () => reject(new Error('timed out')));
      const reply = (settle: () => void): void =>
        this.#carry(() => {
          cancelTimeout();
          settle();
        });

      this.#carry(() => {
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
          this.#carry(() => {
            const due = queue.splice(0);
            for (const deliver of due) deliver();
          }),
      );
    return (deliver) => {
      if (queue.push(deliver) === 1) sendFirst();
    };
  }

  #carry(arrive: () => void): void {
    const straggles = this.#environment.between(1, stragglerOdds) === 1;
    this.#environment.after(this.#environment.between(1, straggles ? longestDelayMs : usualDelayMs), () => {
      if (this.#fault?.kind === 'cut') this.#fault.struck++;
      this.cluster.conditions.when(() => this.#fault?.kind !== 'cut', arrive);
    });
  }

  #losesReply(): boolean {
    if (this.#fault?.kind !== 'lossy') return false;
    // The first is always lost, so that the fault lands on a client that makes few calls too.
    if (this.#fault.struck > 0 && this.#environment.between(1, 4) > 1) return false;
    this.#fault.struck++;
    return true;
  }

  #begin(kind: 'cut' | 'lossy'): Heal {
    const fault = (this.#fault = { kind, struck: 0 });
    return async () => {
      this.#fault = undefined;
      this.cluster.conditions.changed();
      return fault.struck > 0;
    };
  }
}
