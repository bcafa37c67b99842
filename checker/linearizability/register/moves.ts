import { withMember } from '../search/ascending.ts';
import type { Budget } from '../search/budget.ts';
import { unneeded, never, none, type RegisterColumns } from './columns.ts';
import type { OpenCalls } from './open-calls.ts';
import type { UnknownOperations } from './unknown-operations.ts';
import { afterWrite, beforeWrite, Configuration, type ConfigurationSet } from './configurations.ts';

/**
 * Finds the configurations in which the operation that is due, the one that returns now, can have taken effect.
 *
 * Call a *run* a blind write with the CASes and readers that follow it. An order is some CASes, then runs. Since a
 * blind write erases whatever came before it, a run that is overwritten by now need not be placed until one of its own
 * operations is due: it then *hides* just before the latest blind write. So from each configuration only two kinds of
 * move are needed, and neither holds more than one blind write:
 *
 * - live: some CASes, then perhaps one run, ending as soon as the due operation has taken effect;
 * - hidden: one whole run that holds the due operation, made of operations called before the latest blind write.
 *
 * Readers take effect as soon as they fit, which never loses an order.
 */
export class Moves {
  private due = 0;
  private now = 0;
  private called = 0;
  /** By value: the latest `choice` in which an operation that writes it was tried, plus 1 if that one cannot hide. */
  private readonly tried: Float64Array;
  private choice = 0;

  constructor(
    private readonly columns: RegisterColumns,
    private readonly until: Int32Array,
    private readonly open: OpenCalls,
    private readonly unknown: UnknownOperations,
    /** Configurations in the middle of a move. */
    private readonly midMove: ConfigurationSet,
    /** Configurations in which the due operation has taken effect. */
    private readonly arrived: ConfigurationSet,
    private readonly budget: Budget,
  ) {
    this.tried = new Float64Array(until.length);
  }

  /**
   * Fills `arrived`. Returns false if it stopped early, with more than `most` configurations in the middle of a move.
   */
  run(configurations: readonly Configuration[], called: number, most: number): boolean {
    const { open, midMove } = this;
    const due = (this.due = open.ops[0]);
    this.now = this.columns.ret[due];
    this.called = called;
    for (const configuration of configurations) if (!open.has(configuration.pending, due)) this.arrive(configuration);
    for (const configuration of configurations) {
      if (!open.has(configuration.pending, due)) continue;
      this.extend(configuration);
      if (due < configuration.cover) this.tryWrites(configuration, configuration.value);
    }
    let at = 0;
    for (; at < midMove.configurations.length && at < most; at++)
      if (!midMove.configurations[at].beaten) this.extend(midMove.configurations[at]);
    const finished = at === midMove.configurations.length;
    midMove.drain();
    return finished;
  }

  /** Whether the value can never come back, although an operation that has not taken effect needs it. */
  pinned(value: number, pending: number[], called: number, except: number): boolean {
    const { lastNeeder, needs } = this.columns;
    if (lastNeeder[value] === none) return false;
    if (lastNeeder[value] >= called) return true;
    for (const op of this.open.ops) if (needs[op] === value && op !== except && this.open.has(pending, op)) return true;
    return false;
  }

  private extend(configuration: Configuration): void {
    this.budget.spend(1 + (this.open.ops.length >> 4));
    if (this.leadsOn(configuration.value)) this.tryCases(configuration);
    if (
      configuration.stage === beforeWrite &&
      !this.pinned(configuration.value, configuration.pending, this.called, none)
    ) {
      this.tryWrites(configuration, afterWrite);
    }
  }

  private leadsOn(value: number): boolean {
    return this.open.casFrom[value] > 0 || this.unknown.any(value);
  }

  private effect(op: number): number {
    const value = this.columns.writes[op];
    return this.until[value] < this.now ? unneeded : value;
  }

  /** Of writes with one effect it tries only the first to return: any order can swap that one for the others. */
  private tryWrites(configuration: Configuration, stage: number): void {
    const { open, due, tried } = this;
    if (open.has(open.blind, due)) return this.take(configuration, due, stage);
    const limit = stage === afterWrite ? this.called : configuration.cover;
    const choice = (this.choice += 2);
    for (const op of open.ops) {
      if (op >= limit || !open.has(open.blind, op) || !open.has(configuration.pending, op)) continue;
      const value = this.effect(op);
      if (tried[value] === choice || !this.helps(value)) continue;
      tried[value] = choice;
      this.take(configuration, op, stage);
    }
    for (const { writes, ops } of this.unknown.needing(none, this.now)) {
      if (tried[writes] === choice || !this.helps(writes)) continue;
      const op = firstUnspent(ops, configuration, 0);
      if (op < limit) this.take(configuration, op, stage);
    }
  }

  /** Whether a run that starts with this value can hold the due operation. */
  private helps(value: number): boolean {
    const { needs, refuses } = this.columns;
    return (
      needs[this.due] === value || (refuses[this.due] !== none && refuses[this.due] !== value) || this.leadsOn(value)
    );
  }

  /** As with writes, except that a CAS that can still hide is never used in place of one that cannot. */
  private tryCases(configuration: Configuration): void {
    const { open } = this;
    const { needs, refuses } = this.columns;
    const limit = configuration.stage < 0 ? this.called : configuration.cover;
    let wanted = false;
    let anyChangeWanted = false;
    this.choice += 2;
    for (const op of open.ops) {
      if (op >= limit || !open.has(configuration.pending, op)) continue;
      if (needs[op] === configuration.value) this.tryCas(configuration, op);
      else if (needs[op] !== none) wanted = true;
      else if (refuses[op] !== none) anyChangeWanted = true;
    }
    if (!wanted && !anyChangeWanted) return;
    for (const { writes, ops } of this.unknown.needing(configuration.value, this.now)) {
      if (writes === unneeded && !anyChangeWanted) continue;
      let op =
        configuration.stage === beforeWrite && ops.at(-1)! >= configuration.cover
          ? firstUnspent(ops, configuration, configuration.cover)
          : never;
      if (op === never) op = firstUnspent(ops, configuration, 0);
      if (op < limit) this.tryCas(configuration, op);
    }
  }

  private tryCas(configuration: Configuration, op: number): void {
    const { tried, choice } = this;
    const value = this.effect(op);
    const mark = op < configuration.cover ? choice : choice + 1;
    if (tried[value] >= mark) return;
    tried[value] = mark;
    if (!this.pinned(configuration.value, configuration.pending, this.called, op))
      this.take(configuration, op, configuration.stage);
  }

  private take(from: Configuration, op: number, stage: number): void {
    const { open, called } = this;
    const { ret, needs, refuses, writes } = this.columns;
    const hidden = stage >= 0;
    const moment = hidden ? from.cover : called;
    const value = this.effect(op);
    const pending = from.pending.slice();
    if (ret[op] !== never) pending[open.word[op]] &= ~open.bit[op];
    for (const other of open.ops) {
      if (other >= moment || writes[other] !== none) continue;
      if (needs[other] === none ? refuses[other] !== value : needs[other] === value) {
        pending[open.word[other]] &= ~open.bit[other];
      }
    }
    const spent = ret[op] === never ? withMember(from.spent, op) : from.spent;
    const cover = stage === afterWrite ? called : from.cover;
    const trail = { op, moment, hidden, previous: from.trail };
    const done = !open.has(pending, this.due);
    if (done && !(hidden && this.pinned(value, pending, called, none))) {
      this.arrive(
        new Configuration(hidden ? stage : value, hidden ? pending.slice() : pending, cover, spent, trail, beforeWrite),
      );
    }
    if ((hidden || !done) && (stage === beforeWrite || this.leadsOn(value))) {
      this.budget.spend(this.midMove.add(new Configuration(value, pending, cover, spent, trail, stage)));
    }
  }

  /** Drops the differences that no longer matter, so that more configurations can beat each other. */
  private arrive(configuration: Configuration): void {
    const { open } = this;
    if (this.until[configuration.value] <= this.now) configuration.value = unneeded;
    let oldest = this.called;
    for (const op of open.ops) if (op < oldest && open.has(configuration.pending, op)) oldest = op;
    configuration.cover = Math.max(configuration.cover, oldest);
    this.budget.spend(this.arrived.add(configuration));
  }
}

/** Unknown operations with one effect are interchangeable once called, so the first that is free stands for all. */
function firstUnspent(ops: readonly number[], { spent }: Configuration, from: number): number {
  let at = 0;
  for (const op of ops) {
    if (op < from) continue;
    while (at < spent.length && spent[at] < op) at++;
    if (at === spent.length || spent[at] !== op) return op;
  }
  return never;
}
