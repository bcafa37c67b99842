import { BadHistory, type Operation, type Value } from '../../history/history.ts';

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
    if (!ordered || answers.length === 1) return answers.map((output) => ({ ...dequeue, output }));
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
