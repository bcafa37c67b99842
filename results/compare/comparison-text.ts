import { plain, table } from '../render/markdown.ts';
import { alignedLines, doubts, notes, paragraphs } from '../render/terminal-blocks.ts';
import { changes, type Comparison } from './comparison.ts';

const headings = ['change', 'workload', 'what', 'before', 'after', ''];

const cellsOf = ({ rows }: Comparison): string[][] =>
  rows.map(({ change, workload, subject, before, after, note }) => [
    changes[change].word,
    workload,
    subject,
    before,
    after,
    note,
  ]);

export function renderComparison(comparison: Comparison): string {
  const { title, before, after, reasons, rows } = comparison;
  const lines = cellsOf(comparison).map((cells, at) =>
    cells.map((text, column) => ({ text, status: column === 0 ? changes[rows[at].change].status : undefined })),
  );
  return paragraphs(
    [title],
    notes([`Before  ${before}`, `After   ${after}`]),
    rows.length > 0 ? alignedLines([headings.map((text) => ({ text })), ...lines]) : [],
    notes(doubts(reasons)),
  );
}

/** A job summary in GitHub's Markdown. */
export function comparisonSummary(comparison: Comparison): string {
  const { title, before, after, reasons, rows } = comparison;
  const points = [`Before: ${before}`, `After: ${after}`, ...doubts(reasons)].map((point) => `- ${plain(point)}`);
  const tables = rows.length > 0 ? [table([headings, ...cellsOf(comparison).map((cells) => cells.map(plain))])] : [];
  return `${[`## ${title}`, points.join('\n'), ...tables].join('\n\n')}\n\n`;
}
