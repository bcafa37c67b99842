import type { Judge } from '../../checker/judgement.ts';
import { assessRun } from '../gate/gate.ts';
import { sentencesOf } from '../gate/reasons.ts';
import { wasTested } from '../gate/required.ts';
import { circumstancesOf, storeOf, workloadOf } from '../render/run-text.ts';
import { count, number } from '../render/wording.ts';
import type { Batch, RunRecord } from '../store/run-record.ts';
import type { Change, ComparedRow, Comparison } from './comparison.ts';
import { compareKinds } from './kinds.ts';
import { compareTimings } from './lengths.ts';

type Side = Pick<Batch, 'runs' | 'gaps'>;

const recordsOf = ({ runs }: Side): RunRecord[] => runs.map(({ record }) => record);

function describe(records: readonly RunRecord[]): string {
  const subjects = records.map((record) => workloadOf(record) + (record.adapter ? ` adapter=${record.adapter}` : ''));
  const [what, where] = [subjects, records.map(storeOf)].map((all) => [...new Set(all)].join('; '));
  return `${what} on ${where}, ${count(records.length, 'run')}`;
}

/** Why the later runs may hide a violation. */
function doubtsOf(side: Side): string[] {
  const ofRuns = recordsOf(side).flatMap((record) =>
    sentencesOf(assessRun(record).reasons).map((reason) => `${circumstancesOf(record)}: ${reason}`),
  );
  return [...new Set([...side.gaps, ...ofRuns])].map((reason) => `after the change, ${reason}`);
}

/** What was tested before and is no longer, where something may have got worse unseen. */
function lostCoverage(before: readonly RunRecord[], after: readonly RunRecord[]): string[] {
  const landedIn = (records: readonly RunRecord[]): string[] =>
    records.flatMap(({ landed }) => Object.keys(landed).filter((fault) => landed[fault] > 0));
  const tested = (records: readonly RunRecord[]): string[] =>
    records.flatMap(({ guarantees }) => guarantees.filter(wasTested).map(({ name }) => name));
  const unsupported = after.flatMap(({ guarantees }) => guarantees.filter(({ status }) => status === 'unsupported'));
  const lost = [
    ...landedIn(before).filter((fault) => !landedIn(after).includes(fault)),
    ...tested(before).filter((name) => !tested(after).includes(name) && unsupported.some((one) => one.name === name)),
  ];
  const { workload } = before[0];
  if (after.length === 0) return [`${workload} ran only before`];
  return lost.length === 0 ? [] : [`${workload} tested ${[...new Set(lost)].join(', ')} only before`];
}

const worstFirst: Change[] = ['worse', 'unknown', 'better', 'same'];

function titleOf(rows: readonly ComparedRow[], inDoubt: boolean): string {
  const [worse, , better] = worstFirst.map((change) => rows.filter((row) => row.change === change).length);
  if (worse > 0) return `${count(worse, 'thing')} got worse${better > 0 ? `, and ${number(better)} better` : ''}`;
  if (inDoubt) return 'Nothing was seen to get worse, but not everything could be compared';
  return better > 0 ? `Nothing got worse, and ${count(better, 'thing')} got better` : 'Nothing got worse or better';
}

/** What changed between two sets of runs, workload by workload. It is the one place that says whether something got worse. */
export function compare(before: Side, after: Side, judges: readonly Judge[]): Comparison {
  const sides = [before, after].map(recordsOf);
  const pairs = [...new Set(sides.flat().map(({ workload }) => workload))].map((workload) => {
    const [earlier, later] = sides.map((records) => records.filter((record) => record.workload === workload));
    return { workload, earlier, later };
  });
  if (!pairs.some(({ earlier, later }) => earlier.length > 0 && later.length > 0))
    throw new Error('the two folders have no workload in common, so there is nothing to compare');
  const rows = pairs
    .flatMap(({ workload, earlier, later }) => {
      const judge = judges.find(({ name }) => name === later[0]?.model);
      return [...compareKinds(earlier, later), ...compareTimings(earlier, later, judge)].map((row) => ({
        workload,
        ...row,
      }));
    })
    .sort((a, b) => worstFirst.indexOf(a.change) - worstFirst.indexOf(b.change));
  const reasons = [
    ...doubtsOf(after),
    ...pairs.flatMap(({ earlier, later }) => (earlier.length > 0 ? lostCoverage(earlier, later) : [])),
  ];
  const inDoubt = reasons.length > 0 || rows.some(({ change }) => change === 'unknown');
  return {
    verdict: rows[0]?.change === 'worse' ? 'violation' : inDoubt ? 'inconclusive' : 'pass',
    title: titleOf(rows, inDoubt),
    before: describe(sides[0]),
    after: describe(sides[1]),
    reasons,
    rows,
  };
}
