// The pieces from which terminal.ts puts its output together. Each makes a user's text printable.
import { faultWindows } from '../../checker/history/fault-windows.ts';
import type { History } from '../../checker/history/history.ts';
import type { Finding, GuaranteeResult, Verdict, Violation } from '../../checker/judgement.ts';
import type { RunViolation } from '../store/run-record.ts';
import { acceptanceOf, adviceOf } from './run-text.ts';
import { printable } from './printable.ts';
import { storyOf, storyText } from './story.ts';
import { byKind, firstOfEach, newFirst } from './violation-order.ts';
import { count, type Status, statuses, statusOf } from './wording.ts';

const violationsShown = 3;

const colours: Record<Status, number> = {
  held: 32,
  broken: 31,
  accepted: 31,
  inconclusive: 33,
  untested: 2,
  unsupported: 2,
};

function paint(status: Status, text: string): string {
  const coloured = process.stdout.isTTY && process.stdout.hasColors();
  return coloured ? `\x1b[${colours[status]}m${text}\x1b[0m` : text;
}

export const indent = (line: string): string => `  ${line}`;

export const paragraphs = (...blocks: string[][]): string =>
  blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');

export function verdictLine(verdict: Verdict, subject: string): string {
  const status = statusOf[verdict];
  return `${paint(status, `${statuses[status].sign} ${verdict}`)}  ${printable(subject)}`;
}

export function guaranteeLines(guarantees: readonly GuaranteeResult[]): string[] {
  const width = Math.max(...guarantees.map(({ name }) => printable(name).length));
  return guarantees.map(({ name, status, reason }) => {
    const { sign, word } = statuses[status];
    const why = reason ? `: ${printable(reason)}` : '';
    return indent(`${paint(status, sign)} ${printable(name).padEnd(width)}  ${paint(status, word)}${why}`);
  });
}

export const headline = (violation: ShownViolation): string =>
  `${paint('broken', printable(`✗ ${violation.guarantee}:`))} ${printable(violation.headline)}${violation.accepted ? ' (accepted)' : ''}`;

type ShownViolation = Violation & Partial<RunViolation>;

/** How many episodes showed a kind of violation, and under which faults. */
function extentOf(ofKind: readonly ShownViolation[]): string[] {
  const [{ anomaly, episodes }] = ofKind;
  if (episodes === undefined) return [];
  const faults = new Set(ofKind.flatMap(({ faults = [] }) => (faults.length > 0 ? faults : 'none')));
  const which = episodes > 1 ? ' This is the worst:' : '';
  return [`${anomaly}, in ${count(episodes, 'episode')} (faults: ${[...faults].sort().join(', ')}).${which}`];
}

/**
 * Of a run of episodes it shows each kind once. Of any other it shows a few violations, and the first of each guarantee
 * comes before the second of any. `again` gives the command that repeats one alone.
 */
export function violationBlocks(
  violations: readonly ShownViolation[],
  history: History,
  again: (violation: ShownViolation) => string[] = () => [],
): string[][] {
  const firsts = firstOfEach(violations);
  const few = [...new Set([...firsts, ...newFirst(violations)])].slice(0, Math.max(violationsShown, firsts.length));
  const ofEpisodes = violations.some(({ episodes }) => episodes !== undefined);
  const shown = ofEpisodes ? byKind(violations) : few.map((violation) => [violation]);
  const faults = shown.length > 0 ? faultWindows(history.marks) : [];
  const inset = (texts: readonly string[]) =>
    texts.flatMap((text) => wrap(printable(text))).map((line) => `   ${line}`);
  const blocks = shown.flatMap((ofKind, at) => {
    const [violation] = ofKind;
    const isAdvised = shown.slice(0, at).some(([{ advice }]) => advice?.cause === violation.advice?.cause);
    return [
      [headline(violation), ...inset(extentOf(ofKind))],
      storyText(storyOf(violation, faults)).map((line) => `   ${line}`),
      inset([[violation.explanation, ...acceptanceOf(violation)].join(' ')]),
      inset(isAdvised ? [] : adviceOf(violation)),
      notes(again(violation)),
    ];
  });
  // Judges list only a sample of each kind.
  const found = byKind(violations).reduce((sum, ofKind) => sum + (ofKind[0].total ?? ofKind.length), 0);
  const more = ofEpisodes ? 0 : found - shown.length;
  return more > 0 ? [...blocks, [indent(`… and ${count(more, 'more violation')}`)]] : blocks;
}

const wrap = (text: string): string[] => text.match(/\S.{0,95}(?= [^×]|$)|\S+/g) ?? [];

export function findingLines(findings: readonly Finding[]): string[] {
  return [...new Set(findings.map(({ kind }) => kind))].flatMap((kind) => {
    const [first, ...rest] = findings.filter((finding) => finding.kind === kind);
    const more = rest.length > 0 ? ` (and at least ${rest.length} more like it)` : '';
    return wrap(printable(`Finding, not a violation: ${first.explanation}${more}`)).map(indent);
  });
}

export const notes = (lines: readonly string[]): string[] => lines.map((line) => indent(printable(line)));

export const doubts = (reasons: readonly string[]): string[] => reasons.map((reason) => `Inconclusive: ${reason}`);

export const warnings = (history: History): string[] => history.warnings.map((warning) => `Warning: ${warning}`);

/** Sentences, each wrapped to the terminal's width. */
export const sentences = (texts: readonly string[] = []): string[] =>
  texts.flatMap((text) => wrap(printable(text))).map(indent);

export interface TableEntry {
  text: string;
  status?: Status;
}

/** Aligns columns of text, which takes the colour of its status. */
export function alignedLines(rows: readonly (readonly TableEntry[])[]): string[] {
  const table = rows.map((row) => row.map(({ text, status }) => ({ text: printable(text), status })));
  const widths = table[0].map((_, column) => Math.max(...table.map((row) => row[column].text.length)));
  return table.map((row) => {
    const padded = row.map(
      ({ text, status }, column) => (status ? paint(status, text) : text) + ' '.repeat(widths[column] - text.length),
    );
    return indent(padded.join('  ').trimEnd());
  });
}

/** A table of plain text, or nothing if it has no rows. */
export const tableLines = (headings: readonly string[], rows: readonly (readonly string[])[]): string[] =>
  rows.length === 0 ? [] : alignedLines([headings, ...rows].map((row) => row.map((text) => ({ text }))));
