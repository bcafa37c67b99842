import { join } from 'node:path';
import type { History } from '../../checker/history/history.ts';
import type { Judgement } from '../../checker/judgement.ts';
import { assessRun, decideGate } from '../gate/gate.ts';
import { sentencesOf } from '../gate/reasons.ts';
import { type Matrix, matricesOf } from '../gate/matrix.ts';
import type { Batch, SavedRun, UnsupportedWorkload } from '../store/run-record.ts';
import { readSavedHistory } from '../store/saved-history.ts';
import {
  againOf,
  needsOf,
  caveatsOf,
  circumstancesOf,
  episodesOf,
  faultsOf,
  provenanceOf,
  operationsOf,
  reasonsBesideGuarantees,
  remarksOnRuns,
  storeOf,
  timingsOfRuns,
  unseenText,
  workloadOf,
} from './run-text.ts';
import {
  alignedLines,
  doubts,
  findingLines,
  guaranteeLines,
  headline,
  indent,
  notes,
  paragraphs,
  sentences,
  tableLines,
  verdictLine,
  violationBlocks,
  warnings,
} from './terminal-blocks.ts';
import { firstOfEach } from './violation-order.ts';
import { count, gateWords, number, shellLine, statuses, timingHeadings, timingRows } from './wording.ts';

/** Of thousands of runs, the terminal shows this many lines of each kind. The report and the JSON have the rest. */
const mostListed = 40;

const reportLine = (dir: string): string => `Report  ${shellLine([join(dir, 'report.html')])}`;

const againLine = (...repeated: Parameters<typeof againOf>): string => `Again   ${againOf(...repeated)}`;

/** A run that was killed has no report of its own. */
const nextSteps = ({ record, dir }: SavedRun, again: readonly string[]): string[] =>
  notes([record.incomplete ? `Folder  ${shellLine([dir])}` : reportLine(dir), ...again, ...needsOf(record)]);

/** What `check` prints for one file: a single line, where everything held. */
export function renderCheck(file: string, history: History, judgement: Judgement): string {
  const { verdict, guarantees, violations, findings, reasons, remarks, timings } = judgement;
  const plain = guarantees.every(({ status }) => status === 'held') || (guarantees.length === 1 && verdict !== 'pass');
  const held = verdict === 'pass' && plain ? `: ${guarantees.map(({ name }) => name).join(', ')} held` : '';
  return paragraphs(
    [
      verdictLine(verdict, file + held),
      ...sentences([...episodesOf(judgement), ...(remarks ?? [])]),
      ...(plain ? [] : guaranteeLines(guarantees)),
      ...notes([...doubts(reasons), ...warnings(history)]),
      ...findingLines(findings),
    ],
    tableLines(timingHeadings, timingRows(timings)),
    ...violationBlocks(violations, history),
  );
}

export function renderRun(run: SavedRun, history: History): string {
  const { record } = run;
  const { verdict, guarantees } = assessRun(record);
  const unsaid = sentencesOf(reasonsBesideGuarantees(record));
  return paragraphs(
    [
      verdictLine(verdict, `${workloadOf(record)} on ${storeOf(record)}, seed ${record.seed}`),
      ...notes(record.remarks ?? []),
    ],
    guaranteeLines(guarantees),
    [
      ...sentences(episodesOf(record)),
      ...sentences([`${operationsOf(record)} in ${record.elapsedSeconds.toFixed(1)} s; ${faultsOf(record)}.`]),
      ...notes([...provenanceOf(record), ...caveatsOf(record), ...doubts(unsaid), ...warnings(history)]),
    ],
    tableLines(timingHeadings, timingRows(record.timings)),
    findingLines(record.findings),
    ...violationBlocks(record.violations, history, (one) => (one.command ? [againLine(record, one)] : [])),
    nextSteps(run, record.violations.some(({ command }) => command) ? [] : [againLine(record)]),
  );
}

const matrixLines = ({ faults, rows }: Matrix): string[] =>
  alignedLines([
    ['workload', 'guarantee', ...faults].map((text) => ({ text })),
    ...rows.map(({ workload, guarantee, cells }, i) => [
      { text: workload === rows[i - 1]?.workload ? '' : workload },
      { text: guarantee },
      ...cells.map((cell) => ({ text: cell ? statuses[cell.status].word : '', status: cell?.status })),
    ]),
  ]);

/** A few lines on a run that did not pass: the first violation of each guarantee, and what it left unproved. */
function briefly(run: SavedRun): string[] {
  const { verdict, reasons } = assessRun(run.record);
  return [
    verdictLine(verdict, circumstancesOf(run.record)),
    ...firstOfEach(run.record.violations).map((violation) => indent(headline(violation))),
    ...notes(doubts(sentencesOf(reasons))),
    ...nextSteps(run, [againLine(run.record, firstOfEach(run.record.violations).at(0))]),
  ];
}

/** The table of guarantees against faults, then a few lines on each run that did not pass and is not shown elsewhere. */
export function renderSuite(
  runs: readonly SavedRun[],
  unsupported: readonly UnsupportedWorkload[],
  shownElsewhere: readonly SavedRun[] = [],
): string {
  const records = runs.map(({ record }) => record);
  const notPassed = ['violation', 'inconclusive', 'pass'].flatMap((wanted) =>
    runs.filter((run) => {
      const { verdict, gate } = assessRun(run.record);
      return gate === wanted && verdict !== 'pass' && !shownElsewhere.includes(run);
    }),
  );
  const more = notPassed.length - mostListed;
  return paragraphs(
    ...matricesOf(records, unsupported).flatMap((matrix) => [notes([matrix.store]), matrixLines(matrix)]),
    notes(remarksOnRuns(records).slice(0, mostListed)),
    tableLines(['run', ...timingHeadings], timingsOfRuns(records).slice(0, mostListed)),
    ...notPassed.slice(0, mostListed).map(briefly),
    notes(more > 0 ? [`… and ${count(more, 'more run')} with a violation or without a verdict`] : []),
  );
}

/** The table of several runs. If just one of them has a new violation, its story follows. */
export async function renderBatch({ runs, unsupported, dir, discarded = 0 }: Batch): Promise<string> {
  const failing = runs.filter(({ record }) => assessRun(record).gate === 'violation');
  const story = failing.length === 1 ? [renderRun(failing[0], await readSavedHistory(failing[0].dir))] : [];
  const storySuffices = story.length > 0 && runs.length === 1 && unsupported.length === 0;
  const table =
    storySuffices || runs.length + unsupported.length === 0
      ? []
      : [renderSuite(runs, unsupported, story.length > 0 ? failing : [])];
  const deleted =
    discarded > 0 ? `; ${number(discarded)} that passed ${discarded === 1 ? 'was' : 'were'} not kept` : '';
  const ending = notes([`${count(runs.length + discarded, 'run')} in all${deleted}`, reportLine(dir)]);
  return [...table, ...story, ending.join('\n')].join('\n\n');
}

/** The last lines of a command, ready to print. They name the gate's verdict wherever the runs alone do not show it. */
export function gateLines(batch: Batch, { expecting = false } = {}): string[] {
  const { verdict, reasons } = decideGate(batch);
  return notes([
    ...doubts(sentencesOf(reasons)),
    ...batch.unseen.map(unseenText),
    ...(expecting || reasons.length > 0 ? [`The gate: ${gateWords[verdict]}`] : []),
  ]);
}
