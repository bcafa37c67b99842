import type { Operation, Value } from '../../../history/history.ts';
import type { Register } from '../../register/columns.ts';
import type { RegisterEffects } from '../../register/effects.ts';
import { refuted, registerSearch } from '../../register/search.ts';
import { WindowTooNarrow, type Past } from '../../register/window.ts';
import { cutAfter, weakened } from '../../search/attempt.ts';
import { canonical, equal } from '../../../history/values.ts';
import { Anomalies } from './anomalies.ts';
import { fewestOf } from '../culprit.ts';
import { accessesBefore, is, type RegisterAccess } from './accesses.ts';
import { cycleAccount, type RegisterUse } from '../cycle.ts';
import { noOrderHeadline, unlessCutShort, type Impossibility, type Explainer } from '../explain.ts';
import { registerWording, valueText } from './wording.ts';
import { fewOperations, named, type Wording } from '../story.ts';

const valuesTried = 5;
const lastShown = 6;

const positionOf = ({ ended, operation }: RegisterAccess): number => (ended === Infinity ? operation.call : ended);

/**
 * The answered operations that contradict each other. It forgets as much of the past as it can, and then as many
 * answers; neither step can create a violation.
 */
function coreOf(
  { operations, culprit, budget }: Impossibility,
  register: Register,
  past?: Past,
): Operation[] | undefined {
  const prefix = cutAfter(operations, culprit.return!, true).filter((operation) => register.access(operation));
  const at = prefix.indexOf(culprit);
  for (let effort = 1; effort <= 4; effort++) {
    for (let reach = 1; reach < 2 * (at + 2); reach *= 2) {
      const from = Math.max(prefix[at - reach]?.call ?? 0, past?.from ?? 0);
      const found = refuted(prefix, register, from, effort, budget);
      if (found === false && from === past?.from) throw new WindowTooNarrow();
      if (found !== true) continue;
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
export function contradiction(
  facts: Impossibility,
  register: Register,
  wording: Wording,
  accesses: readonly RegisterAccess[],
  past?: Past,
) {
  const core = coreOf(facts, register, past);
  if (core === undefined) return undefined;
  const rule =
    `The operations on ${facts.subject} can be put in an order until ${named(wording, facts.culprit)} returns, and no ` +
    'longer. Each must take effect at one instant between its call and its return, and no choice of instants gives';
  if (core.length >= fewOperations) {
    const last = accesses.toSorted((a, b) => positionOf(a) - positionOf(b)).slice(-lastShown);
    return {
      explanation: `${rule} all their answers. That rests on many of them, and only the last few are shown.`,
      operations: [...last.map(({ operation }) => operation), facts.culprit],
    };
  }
  const first = core.reduce((first, { call }) => Math.min(first, call), Infinity);
  const sourcesOf = (readers: readonly Operation[]): Operation[] => {
    const needed = readers.map((reader) => register.access(reader)?.needs).filter((value) => value !== undefined);
    const writers = accesses.filter(({ writes }) => needed.some((value) => is(writes, value)));
    const lastSettled = writers.findLast(({ ended }) => ended < first);
    return writers
      .filter((access) => access.ended > first || access === lastSettled)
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
function alternatives(
  { operations, culprit, budget }: Impossibility,
  register: Register,
  accesses: readonly RegisterAccess[],
  past: Past | undefined,
): string {
  const { needs, writes } = register.access(culprit)!;
  if (needs === undefined) return '';
  const writers = accesses.filter((access) => access.writes !== undefined).reverse();
  const newest = writers.find(({ ended }) => ended < culprit.call);
  const current = writers.filter(({ ended }) => ended > (newest?.operation.call ?? -1));
  const likely = [...current.filter(({ operation }) => operation.outcome === 'ok'), ...current].map(
    (access) => access.writes!,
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
      try {
        const { verdict } = registerSearch({ ...register, access }, past)(prefix, 0, budget);
        if (verdict === 'pass') possible.push(value);
        if (verdict !== 'inconclusive') undecided--;
      } catch (error) {
        // A list that cannot be complete is not worth a wider window.
        if (!(error instanceof WindowTooNarrow) || values.size <= valuesTried) throw error;
      }
    }
  });
  if (possible.length === 0 || possible.some((value) => equal(value, needs))) return '';
  const choice = possible.map(valueText).join(' or ');
  return ` ${writes === undefined ? 'The read' : 'A read in its place'} could ${undecided === 0 ? 'only ' : ''}have returned ${choice}.`;
}

/**
 * `effects` are the register's without what has been found at fault already, when the search looks behind a violation.
 * What a read could have returned is then unknown.
 */
export function registerExplainer(register: Register, effects: RegisterEffects, past: Past | undefined): Explainer {
  const trusted = effects.register;
  const wording = registerWording(register);
  function usesOf(operation: Operation): RegisterUse[] {
    const { needs, writes } = trusted.access(operation) ?? {};
    // A window lacks the writes that the operations before it may have seen.
    return [{ register: '', needs: past && operation.return! < past.from ? undefined : needs, writes }];
  }
  return {
    thing: 'the register',
    wording,
    account(facts) {
      const accesses = accessesBefore(facts, trusted);
      let account = new Anomalies(effects, effects.calledBefore(facts.culprit.call), facts.subject, wording).account();
      account ??= cycleAccount(facts, wording, trusted.initial, usesOf);
      if (account === undefined) {
        const found = contradiction(facts, trusted, wording, accesses, past);
        account = found && { anomaly: 'no-order', headline: noOrderHeadline(facts, wording), ...found };
      }
      if (account !== undefined && trusted === register)
        account.explanation += alternatives(facts, register, accesses, past);
      return account;
    },
  };
}
