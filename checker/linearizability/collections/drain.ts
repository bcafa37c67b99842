import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { canonical } from '../../history/values.ts';

/** The call by which every value that a drain got can have been enqueued. It found the queue empty only after that. */
function lastEnqueueOf(drain: Operation, operations: readonly Operation[]): number {
  const lacking = new Map<string, number>();
  for (const value of (drain.output as Value[]).map(canonical)) lacking.set(value, (lacking.get(value) ?? 0) + 1);
  let last = -1;
  for (const { f, input, outcome, call } of operations) {
    if (call > drain.return! || lacking.size === 0) break;
    const value = f === 'enqueue' && outcome !== 'fail' ? canonical(input) : undefined;
    if (value === undefined || !lacking.has(value)) continue;
    if (lacking.get(value) === 1) lacking.delete(value);
    else lacking.set(value, lacking.get(value)! - 1);
    last = call;
  }
  return last;
}

/**
 * Jepsen's `drain` dequeues until it finds nothing, and answers the list of what it got. This replaces it by those
 * dequeues. Where their order matters they follow each other, at fractions between the call and the next event. That is
 * exact only if no other answered call overlaps the drain.
 */
export function withoutDrains(
  operations: readonly Operation[],
  ordered: boolean,
  initialSize: number,
): readonly Operation[] {
  if (!operations.some(({ f }) => f === 'drain')) return operations;
  const mostValues = initialSize + operations.filter(({ f }) => f === 'enqueue').length;
  return operations.flatMap((drain) => {
    if (drain.f !== 'drain') return drain;
    const dequeue = { ...drain, f: 'dequeue', input: null, output: null };
    if (drain.outcome !== 'ok')
      return Array.from({ length: drain.outcome === 'info' ? mostValues : 1 }, () => ({ ...dequeue }));
    const answers = [...(drain.output as Value[]), null];
    if (!ordered || answers.length === 1) {
      const lastCall = initialSize === 0 ? Math.max(drain.call, lastEnqueueOf(drain, operations) + 0.5) : drain.call;
      return answers.map((output) => ({ ...dequeue, output, call: output === null ? lastCall : drain.call }));
    }
    const overlapping = operations.find(
      (other) => other !== drain && other.outcome === 'ok' && other.call < drain.return! && other.return! > drain.call,
    );
    if (overlapping) {
      throw new BadHistory(
        `this drain overlaps the call on line ${overlapping.line}, so the order of their values is unknown; ` +
          'record each dequeue by itself, or try --model unordered-queue',
        drain.line,
      );
    }
    // An unanswered call that begins during the drain may come before any of its dequeues.
    const share = 1 / (2 * answers.length + 1);
    const start = operations.findLast(({ call }) => call < drain.return!)!.call;
    return answers.map((output, nth) => ({
      ...dequeue,
      output,
      call: nth === 0 ? drain.call : start + (2 * nth + 1) * share,
      return: start + (2 * nth + 2) * share,
    }));
  });
}
