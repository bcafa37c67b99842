import { join } from 'node:path';
import type { History } from '../../checker/history/history.ts';
import type { Finding, GuaranteeResult, Judgement, Verdict, Violation } from '../../checker/judgement.ts';
import {
  againOf,
  caveatsOf,
  circumstancesOf,
  faultsOf,
  groundsOf,
  guaranteesOf,
  leasesOf,
  operationsOf,
  standingOf,
  storeOf,
  workloadOf,
} from './basis.ts';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import { cellWord, type Matrix, matricesOf } from '../gate/matrix.ts';
import { printable } from './printable.ts';
import type { RunViolation, SavedRun, UnsupportedWorkload } from '../store/run-record.ts';
import { storyOf, storyText } from './story.ts';
import { count, shellLine, type Status, statuses, statusOf } from './wording.ts';

const violationsShown = 3;

const colours: Record<Status, number> = { held: 32, broken: 31, inconclusive: 33, untested: 2, unsupported: 2 };

function paint(status: Status, text: string): string {
  const coloured = process.stdout.isTTY && process.stdout.hasColors();
  return coloured ? `\x1b[${colours[status]}m${text}\x1b[0m` : text;
}

const indent = (line: string): string => `  ${line}`;

const paragraphs = (...blocks: string[][]): string =>
  blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');

function verdictLine(verdict: Verdict, subject: string): string {
  const status = statusOf[verdict];
  return `${paint(status, `${statuses[status].sign} ${verdict}`)}  ${printable(subject)}`;
}

function guaranteeLines(guarantees: readonly GuaranteeResult[]): string[] {
  const width = Math.max(...guarantees.map(({ name }) => printable(name).length));
  return guarantees.map(({ name, status, reason }) => {
    const { sign, word } = statuses[status];
    const why = reason ? `: ${printable(reason)}` : '';
    return indent(`${paint(status, sign)} ${printable(name).padEnd(width)}  ${paint(status, word)}${why}`);
  });
}

const headline = ({ guarantee, headline: clause, accepted }: RunViolation): string =>
  `${paint('broken', printable(`✗ ${guarantee}:`))} ${printable(clause)}${accepted ? ' (accepted)' : ''}`;

const newFirst = (violations: readonly RunViolation[]): RunViolation[] =>
  violations.toSorted((a, b) => Number(a.accepted !== undefined) - Number(b.accepted !== undefined));

/** The first violation of each guarantee comes before the second of any. */
function violationBlocks(violations: readonly Violation[], history: History): string[][] {
  const firsts = new Map<string, Violation>();
  for (const violation of violations) if (!firsts.has(violation.guarantee)) firsts.set(violation.guarantee, violation);
  const shown = [...new Set([...firsts.values(), ...violations])].slice(0, Math.max(violationsShown, firsts.size));
  const faults = shown.length > 0 ? faultWindows(history.marks) : [];
  const blocks = shown.flatMap((violation) => [
    [headline(violation)],
    storyText(storyOf(violation, faults)).map((line) => `   ${line}`),
    wrap(printable([violation.explanation, ...standingOf(violation)].join(' '))).map((line) => `   ${line}`),
  ]);
  // Judges tell only a sample of what they find, so this is a lower bound.
  const more = violations.length - shown.length;
  return more > 0 ? [...blocks, [indent(`… and at least ${count(more, 'more violation')}`)]] : blocks;
}

const wrap = (text: string): string[] => text.match(/\S.{0,95}(?= [^×]|$)|\S+/g) ?? [];

function findingLines(findings: readonly Finding[]): string[] {
  return [...new Set(findings.map(({ kind }) => kind))].flatMap((kind) => {
    const [first, ...rest] = findings.filter((finding) => finding.kind === kind);
    const more = rest.length > 0 ? ` (and at least ${rest.length} more like it)` : '';
    return wrap(printable(`Finding, not a violation: ${first.explanation}${more}`)).map(indent);
  });
}

const notes = (lines: readonly (string | undefined)[]): string[] =>
  lines.filter((line) => line !== undefined).map((line) => indent(printable(line)));

const doubts = ({ reasons }: Judgement): string[] => reasons.map((reason) => `Inconclusive: ${reason}`);

const warnings = (history: History): string[] => history.warnings.map((warning) => `Warning: ${warning}`);

const nextSteps = ({ record, dir }: SavedRun): string[] =>
  notes([`Report  ${shellLine([join(dir, 'report.html')])}`, `Again   ${againOf(record)}`]);

/** What `check` prints for one file: a single line, where everything held. */
export function renderCheck(file: string, history: History, judgement: Judgement): string {
  const { verdict, guarantees, violations, findings } = judgement;
  const plain = guarantees.every(({ status }) => status === 'held') || (guarantees.length === 1 && verdict !== 'pass');
  const held = verdict === 'pass' && plain ? `: ${guarantees.map(({ name }) => name).join(', ')} held` : '';
  return paragraphs(
    [
      verdictLine(verdict, file + held),
      ...(plain ? [] : guaranteeLines(guarantees)),
      ...notes([...doubts(judgement), ...warnings(history)]),
      ...findingLines(findings),
    ],
    ...violationBlocks(violations, history),
  );
}

export function renderRun(run: SavedRun, history: History): string {
  const { record } = run;
  const guarantees = guaranteesOf(record);
  return paragraphs(
    [verdictLine(record.verdict, `${workloadOf(record)} on ${storeOf(record)}, seed ${record.seed}`)],
    guaranteeLines(guarantees),
    notes([
      ...wrap(`${operationsOf(record)} in ${record.elapsedSeconds.toFixed(1)} s; ${faultsOf(record)}.`),
      ...groundsOf(record),
      ...caveatsOf(record),
      ...doubts(record).filter((doubt) => !guarantees.some(({ reason }) => reason && doubt.endsWith(reason))),
      ...warnings(history),
    ]),
    findingLines(record.findings),
    ...violationBlocks(newFirst(record.violations), history),
    nextSteps(run),
  );
}

function tableLines({ faults, rows }: Matrix): string[] {
  type Entry = { text: string; status?: Status };
  const table: Entry[][] = [
    ['workload', 'guarantee', ...faults].map((text) => ({ text: printable(text) })),
    ...rows.map(({ workload, guarantee, cells }, i) => [
      { text: workload === rows[i - 1]?.workload ? '' : printable(workload) },
      { text: printable(guarantee) },
      ...cells.map((cell) => ({ text: cell ? cellWord(cell) : '', status: cell?.status })),
    ]),
  ];
  const widths = table[0].map((_, column) => Math.max(...table.map((row) => row[column].text.length)));
  return table.map((row) => {
    const padded = row.map(
      ({ text, status }, column) => (status ? paint(status, text) : text) + ' '.repeat(widths[column] - text.length),
    );
    return indent(padded.join('  ').trimEnd());
  });
}

/** The table of guarantees against faults, then a few lines on each run that did not pass. */
export function renderSuite(
  runs: readonly SavedRun[],
  unsupported: readonly UnsupportedWorkload[],
  toldElsewhere: readonly SavedRun[] = [],
): string {
  const records = runs.map(({ record }) => record);
  const troubles = runs
    .filter((run) => run.record.verdict !== 'pass' && !toldElsewhere.includes(run))
    .map((run) => {
      const { verdict } = run.record;
      const violations = newFirst(run.record.violations);
      const firsts = violations.filter((v) => v === violations.find(({ guarantee }) => guarantee === v.guarantee));
      return [
        verdictLine(verdict, circumstancesOf(run.record)),
        ...firsts.map((violation) => indent(headline(violation))),
        ...notes(doubts(run.record)),
        ...nextSteps(run),
      ];
    });
  return paragraphs(
    ...matricesOf(records, unsupported).flatMap((matrix) => [notes([matrix.store]), tableLines(matrix)]),
    notes([...new Set(records.flatMap((record) => [...(record.remarks ?? []), leasesOf(record)]))]),
    ...troubles,
  );
}
