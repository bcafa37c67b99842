import { inspect } from 'node:util';
import { clientName } from '../../history/client-name.ts';
import type { Operation, Value } from '../../history/history.ts';
import { required, statesOf, type AnyModel } from '../model.ts';
import { cutAfter, decide, type Search } from '../search/attempt.ts';
import { equal } from '../../history/values.ts';
import { fewestOf } from './culprit.ts';
import { noOrderHeadline, unlessCutShort, type Impossibility, type Explainer } from './explain.ts';
import { toldInParts } from './long-values.ts';
import { fewOperations, type Account, type Wording } from './story.ts';

const valuesTried = 2000;

const whole = { breakLength: Infinity, compact: true, depth: null, maxArrayLength: null, maxStringLength: null };

const textOf = (value: unknown): string =>
  toldInParts(typeof value === 'string' ? JSON.stringify(value) : inspect(value, whole));

export function wordingOf(model: AnyModel): Wording {
  return {
    noun: (operation) =>
      model.noun?.(operation) ??
      `the ${operation.f}${operation.input === null ? '' : ` of ${textOf(operation.input)}`}`,
    did(operation) {
      const { f, input, output, outcome } = operation;
      const answer = outcome === 'ok' && output !== null && output !== input ? ` and got ${textOf(output)}` : '';
      const text =
        model.describe?.(operation) ?? `called ${f}${input === null ? '' : ` with ${textOf(input)}`}${answer}`;
      return outcome === 'fail' ? `${text}, and failed` : text;
    },
  };
}

/** A state that some order of the other operations has reached just before the culprit returns. */
function stateBefore({ operations, culprit, budget }: Impossibility, model: AnyModel, search: Search): unknown {
  const prefix = cutAfter(operations, culprit.return! - 1, true).filter(({ call }) => call !== culprit.call);
  const attempt = decide(search, prefix, budget);
  if (attempt.verdict !== 'pass') return undefined;
  let states = [model.initial];
  for (const index of attempt.order()) {
    states = states.flatMap((state) => statesOf(model.step(state, prefix[index]))).slice(0, 64);
  }
  return states[0];
}

/** The other reads without which the culprit would have been possible. Dropping a read cannot create a violation. */
function witnesses({ operations, culprit, budget }: Impossibility, model: AnyModel, search: Search): Operation[] {
  const prefix = cutAfter(operations, culprit.return!, true);
  const isRead = (other: Operation) => other !== culprit && required(model, other) && model.readOnly?.(other);
  return fewestOf(
    prefix.filter(isRead).reverse(),
    (kept) => {
      const keeping = new Set(kept);
      const rest = prefix.filter((other) => keeping.has(other) || !isRead(other));
      return search(rest, 0, budget).verdict === 'violation';
    },
    fewOperations,
  );
}

/** Answers that the culprit could have got in this state, from among the values that the history has had by then. */
function otherAnswers({ operations, culprit }: Impossibility, model: AnyModel, state: unknown): Value[] {
  if (culprit.outcome !== 'ok') return [];
  const earlier = operations.filter(({ call }) => call < culprit.return!).slice(-valuesTried);
  const seen = earlier.flatMap(({ input, output, f }) => (f === culprit.f ? [output, input] : [input]));
  const plain = typeof state === 'object' ? [] : [state as Value];
  const fits = (output: Value) => unlessCutShort(() => statesOf(model.step(state, { ...culprit, output })).length > 0);
  const answers = new Map([...plain, ...seen, null, true, false].filter(fits).map((value) => [textOf(value), value]));
  // If it takes many answers, or the one that it got, then the answer is not what was wrong.
  return answers.size > 3 || fits(culprit.output) ? [] : [...answers.values()];
}

/**
 * For each of these values, the latest operation before the culprit's return that was given it, and that answered it.
 */
function carriersOf({ operations, culprit }: Impossibility, values: readonly Value[]): Operation[] {
  const earlier = operations.filter((other) => other !== culprit && other.call < culprit.return!);
  return values
    .filter((value) => typeof value === 'number' || typeof value === 'string')
    .flatMap((value) => [
      earlier.findLast(({ input }) => input === value),
      earlier.findLast(({ input, output, outcome }) => outcome === 'ok' && output === value && input !== value),
    ])
    .filter((carrier) => carrier !== undefined);
}

function generalAccount(facts: Impossibility, model: AnyModel, search: Search, wording: Wording): Account {
  const { operations, culprit, subject, budget } = facts;
  const state = unlessCutShort(() => stateBefore(facts, model, search));
  const reads = unlessCutShort(() => witnesses({ ...facts, budget: budget.share(1000, 0) }, model, search)) ?? [];
  const answers = state === undefined ? [] : otherAnswers(facts, model, state);
  const changes = operations.filter(
    (other) =>
      other !== culprit && other.call < culprit.return! && other.outcome !== 'fail' && !model.readOnly?.(other),
  );
  const overlapping = changes.filter((other) => other.outcome === 'info' || other.return! > culprit.call);
  const earlier = changes.filter((other) => other.outcome === 'ok' && other.return! < culprit.call);
  earlier.sort((a, b) => a.return! - b.return!);
  const carriers = carriersOf(facts, [culprit.output, ...answers]);
  const nearest = [...reads.slice(-3), ...carriers, ...earlier.slice(-3), ...overlapping.reverse()];
  const room = fewOperations - 2;
  const withAllChanges = new Set([...nearest, ...changes]);
  const context = new Set([...(withAllChanges.size <= room ? withAllChanges : new Set(nearest))].slice(0, room));
  const unshown = changes.filter((other) => !context.has(other)).length;

  const sentences = [
    `The operations on ${subject} can be put in an order until ${clientName(culprit)} ${wording.did(culprit)}.`,
    'Each must take effect at one instant between its call and its return, and no choice of instants gives ' +
      'this answer along with the earlier ones.',
  ];
  if (state !== undefined) {
    sentences.push(`One order of the others leaves ${subject} as ${(model.describeState ?? textOf)(state)}.`);
  }
  if (answers.length > 0) {
    sentences.push(`There ${wording.noun(culprit)} would have answered ${answers.map(textOf).join(' or ')}.`);
  }
  if (unshown > 0) {
    sentences.push(
      `The story leaves out ${unshown} other ${unshown === 1 ? 'operation' : 'operations'} that may have changed ${subject} by then.`,
    );
  }
  if (model.partition === undefined && operations.some(({ key }) => !equal(key, culprit.key))) {
    sentences.push('The history has several keys: if they are independent, give the model a `partition`.');
  }
  return {
    anomaly: 'no-order',
    headline: noOrderHeadline(facts, wording),
    explanation: sentences.join(' '),
    operations: [...context, culprit],
  };
}

/** `diagnose` gives the account of a violation that the model has a name or a proof for. */
export function generalExplainer(
  model: AnyModel,
  search: Search,
  thing: string,
  diagnose?: (facts: Impossibility, wording: Wording) => Account | undefined,
): Explainer {
  const wording = wordingOf(model);
  return {
    thing,
    wording,
    account: (facts) => diagnose?.(facts, wording) ?? generalAccount(facts, model, search, wording),
  };
}
