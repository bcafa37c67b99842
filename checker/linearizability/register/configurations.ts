import { isSubset } from '../search/ascending.ts';
import { none, type RegisterColumns } from './columns.ts';
import type { Bits, OpenCalls } from './open-calls.ts';

/** The writes and CASes of an order, latest first. */
export interface WriteTrail {
  op: number;
  /** How many operations had been called when it took effect. */
  moment: number;
  /** Whether it belongs just before the latest blind write, and not at the end. */
  hidden: boolean;
  previous: WriteTrail | undefined;
}

/** A configuration's `stage` at a return, and for as long as only CASes have followed. */
export const beforeWrite = -1;
/**
 * Its `stage` after a blind write. Any other stage is a hidden run, and is the value to which the configuration comes
 * back.
 */
export const afterWrite = -2;

/** One way in which the history so far may have gone, reduced to what its future depends on. */
export class Configuration {
  /** The next in its bucket of a `ConfigurationSet`. */
  next: Configuration | undefined = undefined;
  beaten = false;

  constructor(
    public value: number,
    /** The open calls that have not taken effect. */
    public pending: Bits,
    /** Operations numbered below this were called before the latest blind write, and may still hide behind it. */
    public cover: number,
    /** The unknown operations that it has used and some other configuration has not, ascending. */
    public spent: readonly number[],
    public trail: WriteTrail | undefined,
    public stage: number,
  ) {}
}

const noBuckets: undefined[] = Array.from({ length: 16 });

/** What a set does with too many configurations that differ only in their unknown operations and their cover. */
export type Overflow = 'drop' | 'merge';

/**
 * Configurations of which none beats another. Dropping one can only lose orders, so a pass still stands. Merging two
 * into one that beats both can only add orders, so a violation still stands.
 */
export class ConfigurationSet {
  configurations: Configuration[] = [];
  /** Whether nothing was ever dropped or merged. */
  exact = true;
  private buckets: (Configuration | undefined)[] = noBuckets.slice();

  constructor(
    private readonly columns: RegisterColumns,
    private readonly open: OpenCalls,
    private readonly overflow: Overflow,
    private readonly mostVariants: number,
  ) {}

  /** Returns how many configurations it compared. */
  add(configuration: Configuration): number {
    if (this.configurations.length >= this.buckets.length) this.grow();
    const bucket = this.bucketOf(configuration);
    let compared = 1;
    let variants = 0;
    let worst: Configuration | undefined;
    for (let rival = this.buckets[bucket], last; rival !== undefined; rival = rival.next, compared++) {
      if (!rival.beaten && rival.value === configuration.value && rival.stage === configuration.stage) {
        if (this.beats(rival, configuration)) return compared;
        if (this.beats(configuration, rival)) rival.beaten = true;
        else if (sameBits(configuration.pending, rival.pending)) {
          variants++;
          if (worst === undefined || this.cost(rival) > this.cost(worst)) worst = rival;
        }
      }
      if (rival.beaten && last !== undefined) last.next = rival.next;
      else last = rival;
    }
    if (worst !== undefined && variants >= this.mostVariants) {
      this.exact = false;
      if (this.overflow === 'merge') return compared + this.add(merged(configuration, worst));
      if (this.cost(configuration) >= this.cost(worst)) return compared;
      worst.beaten = true;
    }
    configuration.next = this.buckets[bucket];
    this.buckets[bucket] = configuration;
    this.configurations.push(configuration);
    return compared;
  }

  /** Empties the set, and returns its unbeaten configurations. */
  drain(): Configuration[] {
    const { configurations } = this;
    if (configurations.length === 0) return [];
    let kept = 0;
    for (const configuration of configurations) {
      this.buckets[this.bucketOf(configuration)] = configuration.next = undefined;
      if (!configuration.beaten) configurations[kept++] = configuration;
    }
    while (configurations.length > kept) configurations.pop();
    this.configurations = [];
    return configurations;
  }

  /**
   * A guess at how much of its future a configuration has used up. An unknown write can do all that an unknown CAS can.
   */
  cost(configuration: Configuration): number {
    let cost = 0;
    for (const op of configuration.spent) cost += this.columns.needs[op] === none ? 3 : 2;
    return cost + 1 / (configuration.cover + 2);
  }

  /** Whether `a` can finish every order that `b` can, given that they hold the same value. */
  private beats(a: Configuration, b: Configuration): boolean {
    if (a.cover < b.cover || a.spent.length > b.spent.length) return false;
    const { open } = this;
    let extraWrites = 0;
    for (let word = 0; word < a.pending.length; word++) {
      const onlyA = a.pending[word] & ~b.pending[word];
      const onlyB = b.pending[word] & ~a.pending[word];
      if ((onlyA & ~open.blind[word]) !== 0 || (onlyB & ~open.readers[word]) !== 0) return false;
      extraWrites |= onlyA;
    }
    // A pending write is no load if it can hide.
    if (extraWrites !== 0) {
      for (const op of open.ops) if (op >= a.cover && open.has(a.pending, op) && !open.has(b.pending, op)) return false;
    }
    return isSubset(a.spent, b.spent);
  }

  /** Configurations can beat each other only if they agree on all that goes into this. */
  private bucketOf({ value, stage, pending }: Configuration): number {
    let hash = Math.imul(value, 0x9e3779b1) + Math.imul(stage, 0x7feb352d);
    for (let word = 0; word < pending.length; word++) {
      hash = Math.imul(hash ^ (hash >>> 15) ^ (pending[word] & this.open.cas[word]), 0x85ebca6b);
    }
    return (hash ^ (hash >>> 16)) & (this.buckets.length - 1);
  }

  private grow(): void {
    this.buckets = Array.from({ length: 4 * this.buckets.length });
    for (const configuration of this.configurations) {
      const bucket = this.bucketOf(configuration);
      configuration.next = this.buckets[bucket];
      this.buckets[bucket] = configuration;
    }
  }
}

function merged(a: Configuration, b: Configuration): Configuration {
  const spent = a.spent.filter((op) => b.spent.includes(op));
  return new Configuration(a.value, a.pending, Math.max(a.cover, b.cover), spent, undefined, a.stage);
}

function sameBits(a: Bits, b: Bits): boolean {
  for (let word = 0; word < a.length; word++) if (a[word] !== b[word]) return false;
  return true;
}
