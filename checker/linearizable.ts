import { BadHistory, type Operation, type Value } from './history.ts';
import type { Judge, Violation } from './judgement.ts';
import { isPair, Numbering, shown } from './values.ts';

interface Step {
  operation: Operation;
  needs: number;
  refuses: number;
  writes: number;
}

function stepOf(operation: Operation, values: Numbering): Step | undefined {
  const { f, input, output, outcome, error, line } = operation;
  const step = { operation, needs: -1, refuses: -1, writes: -1 };
  if (f === 'read') return outcome === 'ok' ? { ...step, needs: values.of(output) } : undefined;
  if (f === 'write') return outcome === 'fail' ? undefined : { ...step, writes: values.of(input) };
  if (f !== 'cas' || !isPair(input)) throw new BadHistory(`cas-register does not know this ${shown(f)}`, line);
  if (outcome !== 'fail') return { ...step, needs: values.of(input[0]), writes: values.of(input[1]) };
  return error === 'mismatch' ? { ...step, refuses: values.of(input[0]) } : undefined;
}

/** Returns the operation at whose return no order is left. */
function search(steps: Step[], initial: number, deadline: number): Operation | 'pass' | 'undecided' {
  const known = steps.filter(({ operation }) => operation.outcome !== 'info');
  let ways = [{ value: initial, done: [] as Step[], spent: [] as Step[] }];
  let open: Step[] = [];
  let called = 0;
  for (const due of known.sort((a, b) => a.operation.return! - b.operation.return!)) {
    while (called < steps.length && steps[called].operation.call < due.operation.return!) open.push(steps[called++]);
    const seen = new Map<string, Step[][]>();
    const next: typeof ways = [];
    for (const { value, done, spent } of ways) {
      if (performance.now() > deadline || ways.length > 1e6) return 'undecided';
      const name = `${value} ${done
        .map(({ operation }) => operation.call)
        .sort((a, b) => a - b)
        .join()}`;
      const rivals = seen.get(name) ?? [];
      if (rivals.some((rival) => rival.every((step) => spent.includes(step)))) continue;
      seen.set(name, [...rivals, spent]);
      if (done.includes(due)) {
        next.push({ value, done: done.filter((step) => step !== due), spent });
        continue;
      }
      for (const step of open) {
        if (step.refuses === value || (step.needs !== -1 && step.needs !== value)) continue;
        if (done.includes(step) || spent.includes(step)) continue;
        const after = step.writes === -1 ? value : step.writes;
        if (step.operation.outcome === 'info') ways.push({ value: after, done, spent: [...spent, step] });
        else ways.push({ value: after, done: [...done, step], spent });
      }
    }
    if (next.length === 0) return due.operation;
    ways = next;
    open = open.filter((step) => step !== due);
  }
  return 'pass';
}

export const casRegister: Judge = {
  name: 'cas-register',
  guarantees: ['linearizable'],
  judge(history, { initial = null, timeLimitMs = 10_000 }) {
    const deadline = performance.now() + timeLimitMs;
    const [keys, values] = [new Numbering(), new Numbering()];
    const parts: Step[][] = [];
    for (const operation of history.operations) {
      const step = stepOf(operation, values);
      if (step) (parts[keys.of(operation.key)] ??= []).push(step);
    }
    const violations: Violation[] = [];
    const undecided: Value[] = [];
    for (const [number, key] of keys.values.entries()) {
      const found = search(parts[number], values.of(initial), deadline);
      if (found === 'undecided') undecided.push(key);
      if (typeof found === 'string') continue;
      const headline = `no order of the operations on ${shown(key)} explains a ${found.f}`;
      violations.push({
        guarantee: 'linearizable',
        key,
        anomaly: 'no-order',
        headline,
        explanation: `No order of the operations explains the ${found.f} by process ${found.process}.`,
        operations: [found.call],
        story: [{ time: found.returnedAt, who: String(found.process), text: found.f, operation: found.call }],
      });
    }
    const result =
      violations.length > 0
        ? { status: 'broken' as const }
        : undecided.length > 0
          ? { status: 'inconclusive' as const, reason: `out of time on the key ${shown(undecided[0])}` }
          : { status: 'held' as const };
    return { guarantees: [{ name: 'linearizable', ...result }], violations, findings: [] };
  },
};
