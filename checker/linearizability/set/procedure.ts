import type { Operation, Value } from '../../history/history.ts';
import { equal } from '../../history/values.ts';
import type { Violation } from '../../judgement.ts';
import { told } from '../explain/long-values.ts';
import { explain, unlessCutShort, type Explainer, type FailedSearch } from '../explain/explain.ts';
import { generalExplainer, wordingOf } from '../explain/general.ts';
import { accessesBefore } from '../explain/register/accesses.ts';
import { contradiction } from '../explain/register/explainer.ts';
import { named, sentence, type Wording } from '../explain/story.ts';
import type { AnyModel } from '../model.ts';
import type { Procedure } from '../procedure.ts';
import type { Register } from '../register/columns.ts';
import { registerSearch } from '../register/search.ts';
import { decide, orderOfPlacements, type Attempt, type Placement, type Search } from '../search/attempt.ts';
import type { Budget } from '../search/budget.ts';
import { generalSearch } from '../search/general.ts';
import { elementsOf, SetIndex } from './elements.ts';
import { decideGrowOnly } from './grow-only.ts';

/** Searches each element by itself. Where there is no read of the whole set, their orders merge into one of the set. */
function searchElements(index: SetIndex, effort: number, budget: Budget): Attempt {
  const placements: Placement[] = [];
  let verdict: Attempt['verdict'] = 'pass';
  for (let element = 0; element < index.direct.length; element++) {
    budget.spend(8 + (index.reads.length >> 3));
    const { ops, register } = index.project(element);
    const attempt = registerSearch(register)(
      ops.map((op) => index.operations[op]),
      effort,
      budget,
    );
    if (attempt.verdict === 'violation') return { verdict: 'violation', fitsUntil: 0 };
    if (attempt.verdict !== 'pass') verdict = 'inconclusive';
    else if (index.reads.length === 0) {
      let at = -1;
      for (const nth of attempt.order())
        placements.push({ op: ops[nth], at: (at = Math.max(at, index.operations[ops[nth]].call)) });
    }
  }
  return verdict === 'pass' ? { verdict, order: () => orderOfPlacements(placements) } : { verdict, fitsUntil: -1 };
}

function elementExplainer(element: Value, register: Register, general: Wording): Explainer {
  const text = told(element);
  const wording: Wording = {
    noun: (operation) => general.noun(operation),
    did: (operation) =>
      operation.f === 'read' && operation.outcome === 'ok'
        ? `read the set ${register.access(operation)!.needs ? 'with' : 'without'} ${text}`
        : general.did(operation),
  };
  return {
    thing: 'the set',
    wording,
    account(facts) {
      const { operations, culprit, subject } = facts;
      const accesses = accessesBefore(facts, register);
      const present = register.access(culprit)!.needs;
      const found = sentence(`${named(wording, culprit)} found ${text} ${present ? 'present' : 'absent'}`);
      if (present && !register.initial && !accesses.some(({ writes }) => writes)) {
        const add = operations.find(
          (other) => other !== culprit && other.f === 'add' && elementWriter(register, other),
        );
        const [anomaly, why] = !add
          ? ['unwritten-value', 'nobody added it']
          : add.outcome === 'fail'
            ? ['failed-write-read', `${named(wording, add)} was reported as failed`]
            : ['future-read', `${named(wording, add)} began only after that answer`];
        const headline = `${subject} held ${text}, although ${why}`;
        return { anomaly, headline, explanation: `${found} But ${why}.`, operations: add ? [add, culprit] : [culprit] };
      }
      const proof = contradiction(facts, register, wording, accesses);
      return (
        proof && {
          anomaly: present ? 'stale-read' : 'lost-value',
          headline: `${subject} ${present ? `held ${text} after it had been removed` : `lacked ${text} after it had been added`}`,
          explanation: `${found} But the operations shown leave it ${present ? 'absent' : 'present'} by then, wherever each falls between its call and its return.`,
          operations: proof.operations,
        }
      );
    },
  };
}

const elementWriter = (register: Register, add: Operation) => add.outcome === 'fail' || register.access(add)?.writes;

function* elementViolations(index: SetIndex, elements: Iterable<number>, failure: FailedSearch, wording: Wording) {
  for (const element of elements) {
    failure.budget.spend(8 + (index.reads.length >> 3));
    const { ops, register } = index.project(element);
    const [operations, search] = [ops.map((op) => index.operations[op]), registerSearch(register)];
    const attempt = decide(search, operations, failure.budget);
    if (attempt.verdict === 'pass') continue;
    const explainer = elementExplainer(index.elements.values[element], register, wording);
    yield explain({ ...failure, operations, fitsUntil: attempt.fitsUntil }, search, explainer);
  }
}

/** The history as it would be if the set had never held any other values. That can only add orders. */
function restricted(operations: readonly Operation[], keeps: (value: Value) => boolean): Operation[] {
  return operations.flatMap((operation) => {
    if (operation.f !== 'read') return keeps(operation.input) ? operation : [];
    return operation.outcome === 'ok' ? { ...operation, output: elementsOf(operation).filter(keeps) } : [];
  });
}

export function setProcedure(initial: readonly Value[], modelOf: (initial: readonly Value[]) => AnyModel): Procedure {
  const model = modelOf(initial);
  const isGrowOnly = ({ operations, reads }: SetIndex) =>
    reads.length > 0 && !operations.some(({ f, outcome }) => f === 'remove' && outcome !== 'fail');

  const search: Search = (operations, effort, budget) => {
    const index = new SetIndex(operations, initial);
    budget.spend(operations.length);
    if (isGrowOnly(index)) {
      const result = decideGrowOnly(index);
      return 'order' in result
        ? { verdict: 'pass', order: () => result.order }
        : { verdict: 'violation', fitsUntil: 0 };
    }
    const attempt = searchElements(index, effort, budget);
    if (index.reads.length === 0 || attempt.verdict === 'violation') return attempt;
    return generalSearch(model)(operations, effort, budget);
  };

  function explainFirst(failure: FailedSearch): Violation {
    const index = new SetIndex(failure.operations, initial);
    const result = isGrowOnly(index) ? decideGrowOnly(index) : undefined;
    const suspects = result && 'suspects' in result ? result.suspects : undefined;
    const ofOneElement = unlessCutShort(() => {
      const [first] = elementViolations(index, suspects ?? index.direct.keys(), failure, wordingOf(model));
      return first;
    });
    if (ofOneElement) return ofOneElement;
    if (suspects === undefined) return explain(failure, search, generalExplainer(model, search, 'the set'));

    const values = [...new Set(suspects)].map((element) => index.elements.values[element]);
    const keeps = (value: Value) => values.some((other) => equal(value, other));
    const few = modelOf(initial.filter(keeps));
    const fewSearch = generalSearch(few);
    const operations = restricted(failure.operations, keeps);
    const violation = explain({ ...failure, operations }, fewSearch, generalExplainer(few, fewSearch, 'the set'));
    const scope = ` Only the elements ${values.map((value) => told(value)).join(' and ')} are shown.`;
    return { ...violation, explanation: violation.explanation + scope };
  }

  return {
    search,
    explain: (failure) => [explainFirst(failure)],
    findHidden(failure) {
      const index = new SetIndex(failure.operations, initial);
      return elementViolations(index, index.direct.keys(), failure, wordingOf(model));
    },
  };
}
