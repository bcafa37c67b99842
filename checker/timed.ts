import { check } from './check.ts';
import { BadHistory, type Operation, type Value } from './history/history.ts';
import type { CheckOptions, Judge, Judgement } from './judgement.ts';
import { linearizable } from './linearizability/linearizable.ts';
import type { Model } from './linearizability/model.ts';

/** An operation with its times, as Porcupine takes it. */
export interface TimedOperation<Input = Value, Output = Value> {
  input: Input;
  output?: Output;
  /** On one clock, in any unit. Operations whose times touch count as concurrent. */
  call: number | bigint;
  /** Absent if no answer came: the operation may then take effect at any later time, or never. */
  return?: number | bigint;
  /** By default `ok` where there is a `return`. */
  outcome?: Operation['outcome'];
  /** A built-in model needs `f`. Your own sees these four as they are given. */
  f?: string;
  key?: Value;
  error?: Value;
  process?: number | string;
}

function isTime(time: unknown): boolean {
  return typeof time === 'bigint' || (typeof time === 'number' && !Number.isNaN(time));
}

/**
 * Judges operations that carry their own times, in any order. In the result an operation's number is its index in
 * `timed`, and in an error its `line` is that index plus 1.
 */
export async function checkOperations<State, Input = Value, Output = Value>(
  timed: readonly TimedOperation<Input, Output>[],
  model: Model<State, Input, Output> | Judge,
  options: CheckOptions = {},
): Promise<Judgement> {
  const events = timed.flatMap(({ call, return: end, outcome = 'info' }, index) => {
    if (!isTime(call) || (end === undefined ? outcome !== 'info' : !isTime(end) || end < call)) {
      throw new BadHistory(
        `operation ${index} needs a \`call\` time and, if it was answered, a \`return\` no earlier`,
        index + 1,
      );
    }
    if (!['ok', 'fail', 'info'].includes(outcome)) {
      throw new BadHistory(`the outcome of operation ${index} must be ok, fail or info`, index + 1);
    }
    return [{ index, time: call, ends: 0 }, ...(end === undefined ? [] : [{ index, time: end, ends: 1 }])];
  });
  events.sort((a, b) => (a.time < b.time ? -1 : a.time > b.time ? 1 : a.ends - b.ends));

  const operations = new Map<number, Operation>();
  for (const [position, { index, ends }] of events.entries()) {
    const { f = 'operation', key = null, process = index, input, output = null, outcome = 'ok', error } = timed[index];
    if (ends) Object.assign(operations.get(index)!, { return: position, output, outcome, error });
    else
      operations.set(index, {
        call: position,
        line: index + 1,
        process,
        f,
        key,
        input: (input ?? null) as Value,
        output: null,
        outcome: 'info',
      });
  }
  const history = { operations: [...operations.values()], marks: [], warnings: [] };
  const {
    order,
    understood: _,
    ...judgement
  } = await check(history, 'judge' in model ? model : linearizable(model), options);

  const indexOf = (position: number) => events[position].index;
  const renumbered = <Found extends { operations: number[] }>(found: Found): Found => ({
    ...found,
    operations: found.operations.map(indexOf).sort((a, b) => a - b),
  });
  return {
    ...judgement,
    violations: judgement.violations.map((violation) => ({
      ...renumbered(violation),
      story: violation.story.map((line) =>
        line.operation === undefined ? line : { ...line, operation: indexOf(line.operation) },
      ),
    })),
    findings: judgement.findings.map(renumbered),
    order: order && (() => new Map([...order()].map(([key, calls]) => [key, calls.map(indexOf)]))),
  };
}
