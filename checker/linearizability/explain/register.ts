import type { Operation, Value } from '../../history/history.ts';
import type { Register } from '../register/columns.ts';
import { refuted, registerSearch } from '../register/search.ts';
import { cutAfter, weakened } from '../search/attempt.ts';
import { canonical, equal } from '../../history/values.ts';
import { Anomalies } from './anomalies.ts';
import { fewestOf } from './culprit.ts';
import { deedsBefore, is, type Deed } from './deeds.ts';
import { unlessCutShort, type Case, type Explainer } from './explain.ts';
import { registerWording, valueText } from './register-wording.ts';
import { fewOperations, named, type Wording } from './story.ts';

const valuesTried = 5;
const lastTold = 6;

const turn = ({ ended, operation }: Deed): number => (ended === Infinity ? operation.call : ended);

/**
 * The answered operations that contradict each other. It forgets as much of the past as it can, and then as many
 * answers; neither step can create a violation.
 */
function coreOf({ operations, culprit, budget }: Case, register: Register): Operation[] | undefined {
  const prefix = cutAfter(operations, culprit.return!, true).filter((operation) => register.access(operation));
  const at = prefix.indexOf(culprit);
  for (let effort = 1; effort <= 4; effort++) {
    for (let reach = 1; reach < 2 * (at + 2); reach *= 2) {
      const from = prefix[at - reach]?.call ?? 0;
      if (refuted(prefix, register, from, effort, budget) !== true) continue;
      const answered = prefix.filter((other) => other !== culprit && other.call >= from && other.outcome !== 'info');
      const enough = (kept: readonly Operation[]) => {
        const dropped = new Set(answered);
        for (const operation of kept) dropped.delete(operation);
        const rest = prefix
          .filter((operation) => operation.outcome !== 'fail' || !dropped.has(operation))
          .map((operation) => (dropped.has(operation) ? weakened(operation) : operation));
        return refuted(rest, register, from, effort, budget) === true;
      };
      // A write tells more than a read of it.
      const observes = (operation: Operation) => Number(register.access(operation)!.writes === undefined);
      const preferred = answered.toSorted((a, b) => observes(a) - observes(b) || b.call - a.call);
      return [...fewestOf(preferred, enough, fewOperations), culprit];
    }
  }
  return undefined;
}

/** The core, and the latest writes that could have given it, or those writes in turn, the values that they saw. */
function contradiction(facts: Case, register: Register, wording: Wording, deeds: readonly Deed[]) {
  const core = coreOf(facts, register);
  if (core === undefined) return undefined;
  const rule =
    `The operations on ${facts.subject} can be put in an order until ${named(wording, facts.culprit)} returns, and no ` +
    'longer. Each must take effect at one instant between its call and its return, and no choice of instants gives';
  if (core.length >= fewOperations) {
    const last = deeds.toSorted((a, b) => turn(a) - turn(b)).slice(-lastTold);
    return {
      explanation: `${rule} all their answers. That rests on many of them, and only the last few are shown.`,
      operations: [...last.map(({ operation }) => operation), facts.culprit],
    };
  }
  const first = core.reduce((first, { call }) => Math.min(first, call), Infinity);
  const sourcesOf = (seers: readonly Operation[]): Operation[] => {
    const needed = seers.map((seer) => register.access(seer)?.needs).filter((value) => value !== undefined);
    const writers = deeds.filter(({ writes }) => needed.some((value) => is(writes, value)));
    const lastSettled = writers.findLast(({ ended }) => ended < first);
    return writers
      .filter((deed) => deed.ended > first || deed === lastSettled)
      .map(({ operation }) => operation)
      .reverse();
  };
  const sources = sourcesOf(core);
  const context = [...new Set([...sources, ...sourcesOf(sources.slice(0, fewOperations))])]
    .filter((operation) => !core.includes(operation))
    .slice(0, fewOperations - 1 - core.length);
  const unanswered = context.some(({ outcome }) => outcome === 'info');
  return {
    explanation:
      `${rule} all the answers shown here, wherever the other operations fall.` +
      (unanswered ? ' One that got no answer may take effect at any later time, but only once.' : ''),
    operations: [...context, ...core],
  };
}

/** What the culprit could have found. Each value is confirmed by a search with a read of it in the culprit's place. */
function alternatives({ operations, culprit, budget }: Case, register: Register, deeds: readonly Deed[]): string {
  const { needs, writes } = register.access(culprit)!;
  if (needs === undefined) return '';
  const writers = deeds.filter((deed) => deed.writes !== undefined).reverse();
  const newest = writers.find(({ ended }) => ended < culprit.call);
  const current = writers.filter(({ ended }) => ended > (newest?.operation.call ?? -1));
  const likely = [...current.filter(({ operation }) => operation.outcome === 'ok'), ...current].map(
    (deed) => deed.writes!,
  );
  const values = new Map([...(newest ? [] : [register.initial]), ...likely].map((value) => [canonical(value), value]));
  if (writes === undefined) values.delete(canonical(needs));

  const prefix = cutAfter(operations, culprit.return!, true);
  const possible: Value[] = [];
  let undecided = values.size;
  unlessCutShort(() => {
    for (const value of [...values.values()].slice(0, valuesTried)) {
      const read = { needs: value, refuses: undefined, writes: undefined };
      const access = (operation: Operation) => (operation === culprit ? read : register.access(operation));
      const { verdict } = registerSearch({ ...register, access })(prefix, 0, budget);
      if (verdict === 'pass') possible.push(value);
      if (verdict !== 'inconclusive') undecided--;
    }
  });
  if (possible.length === 0 || possible.some((value) => equal(value, needs))) return '';
  const choice = possible.map(valueText).join(' or ');
  return ` ${writes === undefined ? 'The read' : 'A read in its place'} could ${undecided === 0 ? 'only ' : ''}have returned ${choice}.`;
}

export function registerExplainer(register: Register): Explainer {
  const wording = registerWording(register);
  return {
    thing: 'the register',
    wording,
    account(facts) {
      const deeds = deedsBefore(facts, register);
      let account = new Anomalies(facts, register, wording, deeds).account();
      if (account === undefined) {
        const found = contradiction(facts, register, wording, deeds);
        const headline = `no order of the operations on ${facts.subject} explains ${named(wording, facts.culprit)}`;
        account = found && { anomaly: 'no-order', headline, ...found };
      }
      return account && { ...account, explanation: account.explanation + alternatives(facts, register, deeds) };
    },
  };
}

/** A mutex is a register of `true` and `false`, but nobody thinks of it so. */
export function mutexExplainer(register: Register): Explainer {
  const wording: Wording = {
    noun: ({ f }) => `the ${f}`,
    did: ({ f, outcome }) =>
      outcome === 'ok' ? `${f}d it` : `tried to ${f} it${outcome === 'fail' ? ', and failed' : ''}`,
  };
  return {
    thing: 'the lock',
    wording,
    account(facts) {
      const found = contradiction(facts, register, wording, deedsBefore(facts, register));
      const [anomaly, headline, rule] =
        facts.culprit.f === 'acquire'
          ? ['two-holders', 'acquired while it was held', 'A lock can be acquired only while it is free.']
          : ['release-of-free-lock', 'released while it was free', 'A lock can be released only while it is held.'];
      return (
        found && {
          ...found,
          anomaly,
          headline: `${facts.subject} was ${headline}`,
          explanation: `${rule} ${found.explanation}`,
        }
      );
    },
  };
}
