import { inspect } from 'node:util';
import type { Operation } from '../../history/history.ts';
import { required, statesOf, type AnyModel } from '../model.ts';
import { cutAfter, decide, type Search } from '../search/attempt.ts';
import { equal } from '../../history/values.ts';
import { fewestOf } from './culprit.ts';
import { unlessCutShort, type Case, type Explainer } from './explain.ts';
import { fewOperations, named, who, type Wording } from './story.ts';

function brief(value: unknown): string {
  const text =
    typeof value === 'string'
      ? JSON.stringify(value)
      : inspect(value, { breakLength: Infinity, compact: true, depth: 4 });
  return text.length <= 60 ? text : `${text.slice(0, 30)}…${text.slice(-30)}`;
}

function wordingOf(model: AnyModel): Wording {
  return {
    noun: ({ f }) => `the ${f}`,
    did(operation) {
      const { f, input, output, outcome } = operation;
      const answer = outcome === 'ok' && output !== null && output !== input ? ` and got ${brief(output)}` : '';
      const text =
        model.describe?.(operation) ?? `called ${f}${input === null ? '' : ` with ${brief(input)}`}${answer}`;
      return outcome === 'fail' ? `${text}, and failed` : text;
    },
  };
}

/** A state that some order of the other operations has reached just before the culprit returns. */
function stateBefore({ operations, culprit, budget }: Case, model: AnyModel, search: Search): string | undefined {
  const prefix = cutAfter(operations, culprit.return! - 1, true).filter(({ call }) => call !== culprit.call);
  const attempt = decide(search, prefix, budget);
  if (attempt.verdict !== 'pass') return undefined;
  let states = [model.initial];
  for (const index of attempt.order()) {
    states = states.flatMap((state) => statesOf(model.step(state, prefix[index]))).slice(0, 64);
  }
  return states.length === 0 ? undefined : (model.describeState ?? brief)(states[0]);
}

/** The other reads without which the culprit would have been possible. Dropping a read cannot create a violation. */
function witnesses({ operations, culprit, budget }: Case, model: AnyModel, search: Search): Operation[] {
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

export function generalExplainer(model: AnyModel, search: Search, thing: string): Explainer {
  const wording = wordingOf(model);
  return {
    thing,
    wording,
    account(facts) {
      const { operations, culprit, subject, budget } = facts;
      const state = unlessCutShort(() => stateBefore(facts, model, search));
      const reads = unlessCutShort(() => witnesses({ ...facts, budget: budget.share(1000, 0) }, model, search)) ?? [];
      const changes = operations.filter(
        (other) =>
          other !== culprit && other.call < culprit.return! && other.outcome !== 'fail' && !model.readOnly?.(other),
      );
      const overlapping = changes.filter((other) => other.outcome === 'info' || other.return! > culprit.call);
      const earlier = changes.filter((other) => other.outcome === 'ok' && other.return! < culprit.call);
      earlier.sort((a, b) => a.return! - b.return!);
      const context = [...reads.slice(-3), ...earlier.slice(-3), ...overlapping.reverse()].slice(0, fewOperations - 2);
      const mixed = model.partition === undefined && operations.some(({ key }) => !equal(key, culprit.key));
      return {
        anomaly: 'no-order',
        headline: `no order of the operations on ${subject} explains ${named(wording, culprit)}`,
        explanation: [
          `The operations on ${subject} can be put in an order until ${who(culprit)} ${wording.did(culprit)}.`,
          'Each must take effect at one instant between its call and its return, and no choice of instants gives ' +
            'this answer along with the earlier ones.',
          ...(state ? [`One order of the others leaves ${subject} as ${state}.`] : []),
          ...(mixed ? ['The history has several keys: if they are independent, give the model a `partition`.'] : []),
        ].join(' '),
        operations: [...context, culprit],
      };
    },
  };
}
