import { bulkhead, type BulkheadPolicy } from 'cockatiel';
import type { Heal } from '../../nemesis/cluster.ts';
import type { Client, ElectorProcess } from '../client.ts';

/** A fault of servers ends every group's episode together. Dozens of JVMs that start at once all miss their deadline. */
export const restartQueue = (): BulkheadPolicy => bulkhead(3, Infinity);

/** One client of a group, and the process of its elector, which is started again after each crash. */
export class Member {
  readonly client: Client;
  /** Its process, once that has started. Nothing if the run ends first. */
  running: Promise<ElectorProcess | undefined>;
  /** How many campaigns it has made, which gives each a name of its own. */
  campaigns = 0;
  hasLed = false;
  readonly #stop: AbortSignal;
  #process: ElectorProcess | undefined;

  constructor(client: Client, stop: AbortSignal) {
    this.client = client;
    this.#stop = stop;
    this.running = this.#start();
    client.host({ crash: () => this.#crash() });
  }

  /** Replaces its process with one that remembers nothing. */
  async restart(): Promise<void> {
    await this.#crash()();
  }

  /** Ends its process at once, and starts the next one when `queue` lets it. */
  async restartInTurn(queue: BulkheadPolicy): Promise<void> {
    await queue.execute(this.#crash());
  }

  async #start(): Promise<ElectorProcess | undefined> {
    return (this.#process = await this.client.startElector(this.#stop));
  }

  #crash(): Heal {
    const killed = this.#process?.kill();
    let started!: (process: ElectorProcess | undefined) => void;
    this.running = new Promise((resolve) => (started = resolve));
    return async () => {
      const landed = (await killed) ?? false;
      started(await this.#start());
      return landed;
    };
  }
}

/** The clients that campaign for one key at a time. */
export type Group = readonly Member[];
