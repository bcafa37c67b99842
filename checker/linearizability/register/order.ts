import { none, type RegisterColumns } from './columns.ts';
import type { WriteTrail } from './configurations.ts';

/** The writes and CASes of a trail in the order of their effects, each hidden run in its place. */
function writersOf({ needs }: RegisterColumns, last: WriteTrail | undefined): WriteTrail[] {
  const backwards: WriteTrail[] = [];
  const hiding: WriteTrail[] = [];
  for (let step = last; step !== undefined; step = step.previous) {
    (step.hidden ? hiding : backwards).push(step);
    if (step.hidden || needs[step.op] !== none || hiding.length === 0) continue;
    for (const hidden of hiding.splice(0)) backwards.push(hidden);
  }
  return backwards.reverse();
}

/** The whole order: each reader goes at the first point after its call at which the register's value suits it. */
export function orderOf(columns: RegisterColumns, last: WriteTrail | undefined): number[] {
  const { count, source, needs, refuses, writes } = columns;
  const writers = writersOf(columns, last);
  const order: number[] = [];
  const waiting: number[] = [];
  let value = columns.starts[0];
  let called = 0;
  let waiters = 0;
  for (let at = 0; ; at++) {
    const moment = at < writers.length ? writers[at].moment : count;
    for (; called < moment; called++) if (writes[called] === none) waiting[waiters++] = called;
    let left = 0;
    for (let nth = 0; nth < waiters; nth++) {
      const op = waiting[nth];
      if (needs[op] === none ? refuses[op] !== value : needs[op] === value) order.push(source[op]);
      else waiting[left++] = op;
    }
    waiters = left;
    if (at === writers.length) return order;
    order.push(source[writers[at].op]);
    value = writes[writers[at].op];
  }
}
