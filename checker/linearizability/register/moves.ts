import { withMember } from '../search/ascending.ts';
import type { Budget } from '../search/budget.ts';
import { junk, never, none, type Columns } from './columns.ts';
import type { OpenCalls } from './open-calls.ts';
import type { Spares } from './spares.ts';
import { afterWrite, beforeWrite, Way, type Pool } from './ways.ts';

/**
 * Finds the ways in which the operation that is due, the one that returns now, can have taken effect.
 *
 * Call a *run* a blind write with the CASes and observers that follow it. An order is some CASes, then runs. Since a
 * blind write erases whatever came before it, a run that is overwritten by now need not be placed until one of its
 * own operations is due: it then *hides* just before the latest blind write. So from each way only two kinds of move
 * are needed, and neither holds more than one blind write:
 *
 * - live: some CASes, then perhaps one run, ending as soon as the due operation has taken effect;
 * - hidden: one whole run that holds the due operation, made of operations called before the latest blind write.
 *
 * Observers take effect as soon as they fit, which never loses an order.
 */
export class Moves {
  private due = 0;
  private now = 0;
  private called = 0;
  /** By value: the latest `choice` in which an operation that writes it was tried, plus 1 if that one cannot hide. */
  private readonly tried: Float64Array;
  private choice = 0;

  constructor(
    private readonly columns: Columns,
    private readonly open: OpenCalls,
    private readonly spares: Spares,
    /** Ways in the middle of a move. */
    private readonly midway: Pool,
    /** Ways in which the due operation has taken effect. */
    private readonly arrived: Pool,
    private readonly budget: Budget,
  ) {
    this.tried = new Float64Array(columns.until.length);
  }

  /** Fills `arrived`. Returns false if it stopped early, with more than `most` ways in the middle of a move. */
  run(ways: readonly Way[], called: number, most: number): boolean {
    const { open, midway } = this;
    const due = (this.due = open.ops[0]);
    this.now = this.columns.ret[due];
    this.called = called;
    for (const way of ways) if (!open.has(way.pending, due)) this.arrive(way);
    for (const way of ways) {
      if (!open.has(way.pending, due)) continue;
      this.extend(way);
      if (due < way.cover) this.tryWrites(way, way.value);
    }
    let at = 0;
    for (; at < midway.ways.length && at < most; at++) if (!midway.ways[at].beaten) this.extend(midway.ways[at]);
    const finished = at === midway.ways.length;
    midway.drain();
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

  private extend(way: Way): void {
    this.budget.spend(1 + (this.open.ops.length >> 4));
    if (this.leadsOn(way.value)) this.tryCases(way);
    if (way.stage === beforeWrite && !this.pinned(way.value, way.pending, this.called, none)) {
      this.tryWrites(way, afterWrite);
    }
  }

  private leadsOn(value: number): boolean {
    return this.open.casFrom[value] > 0 || this.spares.any(value);
  }

  private effect(op: number): number {
    const value = this.columns.writes[op];
    return this.columns.until[value] < this.now ? junk : value;
  }

  /** Of writes with one effect it tries only the first to return: any order can swap that one for the others. */
  private tryWrites(way: Way, stage: number): void {
    const { open, due, tried } = this;
    if (open.has(open.blind, due)) return this.take(way, due, stage);
    const limit = stage === afterWrite ? this.called : way.cover;
    const choice = (this.choice += 2);
    for (const op of open.ops) {
      if (op >= limit || !open.has(open.blind, op) || !open.has(way.pending, op)) continue;
      const value = this.effect(op);
      if (tried[value] === choice || !this.helps(value)) continue;
      tried[value] = choice;
      this.take(way, op, stage);
    }
    for (const { writes, ops } of this.spares.needing(none, this.now)) {
      if (tried[writes] === choice || !this.helps(writes)) continue;
      const op = firstUnspent(ops, way, 0);
      if (op < limit) this.take(way, op, stage);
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
  private tryCases(way: Way): void {
    const { open } = this;
    const { needs, refuses } = this.columns;
    const limit = way.stage < 0 ? this.called : way.cover;
    let wanted = false;
    let anyChangeWanted = false;
    this.choice += 2;
    for (const op of open.ops) {
      if (op >= limit || !open.has(way.pending, op)) continue;
      if (needs[op] === way.value) this.tryCas(way, op);
      else if (needs[op] !== none) wanted = true;
      else if (refuses[op] !== none) anyChangeWanted = true;
    }
    if (!wanted && !anyChangeWanted) return;
    for (const { writes, ops } of this.spares.needing(way.value, this.now)) {
      if (writes === junk && !anyChangeWanted) continue;
      let op = way.stage === beforeWrite && ops.at(-1)! >= way.cover ? firstUnspent(ops, way, way.cover) : never;
      if (op === never) op = firstUnspent(ops, way, 0);
      if (op < limit) this.tryCas(way, op);
    }
  }

  private tryCas(way: Way, op: number): void {
    const { tried, choice } = this;
    const value = this.effect(op);
    const mark = op < way.cover ? choice : choice + 1;
    if (tried[value] >= mark) return;
    tried[value] = mark;
    if (!this.pinned(way.value, way.pending, this.called, op)) this.take(way, op, way.stage);
  }

  private take(from: Way, op: number, stage: number): void {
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
        new Way(hidden ? stage : value, hidden ? pending.slice() : pending, cover, spent, trail, beforeWrite),
      );
    }
    if ((hidden || !done) && (stage === beforeWrite || this.leadsOn(value))) {
      this.budget.spend(this.midway.add(new Way(value, pending, cover, spent, trail, stage)));
    }
  }

  /** Drops the differences that no longer matter, so that more ways can beat each other. */
  private arrive(way: Way): void {
    const { open } = this;
    if (this.columns.until[way.value] <= this.now) way.value = junk;
    let oldest = this.called;
    for (const op of open.ops) if (op < oldest && open.has(way.pending, op)) oldest = op;
    way.cover = Math.max(way.cover, oldest);
    this.budget.spend(this.arrived.add(way));
  }
}

/** Spares with one effect are interchangeable once called, so the first that is free stands for all. */
function firstUnspent(ops: readonly number[], { spent }: Way, from: number): number {
  let at = 0;
  for (const op of ops) {
    if (op < from) continue;
    while (at < spent.length && spent[at] < op) at++;
    if (at === spent.length || spent[at] !== op) return op;
  }
  return never;
}
