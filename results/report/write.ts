import { createHash } from 'node:crypto';
import type { Comparison } from '../compare/comparison.ts';
import { decideGate } from '../gate/gate.ts';
import { printable } from '../render/printable.ts';
import { storyText } from '../render/story.ts';
import { replaceFile } from '../store/replace-file.ts';
import type { Batch } from '../store/run-record.ts';
import { bundled } from './bundle.ts';
import type { Overview, Report, Section, UnreadFile } from './content.ts';
import { overviewOfComparison, overviewOfFiles, overviewOfRuns } from './overview.ts';
import { type ReportedFile, type ReportedHistory, type ReportedRun, sectionOf } from './section.ts';
import { packed } from './timeline/pack.ts';

/** Writes one page for a batch, with a section for each of the runs that are `shown`. */
export function writeRunReport(path: string, batch: Omit<Batch, 'dir'>, shown: readonly ReportedRun[]): Promise<void> {
  const alone = batch.runs.length === 1 && batch.unsupported.length === 0 && decideGate(batch).reasons.length === 0;
  return writePage(
    path,
    shown,
    alone
      ? undefined
      : overviewOfRuns(
          batch,
          shown.map(({ record }) => record),
        ),
  );
}

/** Writes one page for the files of a `check`. */
export function writeCheckReport(
  path: string,
  checked: readonly ReportedFile[],
  { unread = [], required = [] }: { unread?: readonly UnreadFile[]; required?: readonly string[] } = {},
): Promise<void> {
  const overview = overviewOfFiles(
    checked.map(({ judgement }) => judgement),
    unread,
    required,
  );
  return writePage(
    path,
    checked,
    checked.length === 1 && unread.length + overview.caveats.length === 0 ? undefined : overview,
  );
}

/** Writes one page for a comparison, with a section for each run of its two sides. */
export function writeComparisonReport(
  path: string,
  comparison: Comparison,
  before: readonly ReportedRun[],
  after: readonly ReportedRun[],
): Promise<void> {
  const shown = [
    ...after.map((run) => ({ ...run, side: 'After' })),
    ...before.map((run) => ({ ...run, side: 'Before' })),
  ];
  return writePage(path, shown, overviewOfComparison(comparison));
}

const operationsInAPage = 1_100_000;

/** The most operations that one history may bring. What short histories leave of their share goes to the long ones. */
function allowanceOf(judged: readonly ReportedHistory[]): number {
  const lengths = judged.map(({ history }) => history.operations.length).sort((a, b) => a - b);
  let left = operationsInAPage;
  for (const [served, length] of lengths.entries()) {
    const share = left / (lengths.length - served);
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}

const packedJson = (data: unknown): Promise<string> =>
  packed(JSON.stringify(data, (_, value: unknown) => (typeof value === 'string' ? printable(value) : value)));

/** What a reader sees where scripts are blocked, as Jenkins does by default. The page replaces it. */
function withoutScripts({ sections, overview }: Report): string {
  const unread = overview?.unread.map(({ file, problem }) => `Could not read ${file}: ${problem}`) ?? [];
  const changes =
    overview?.comparison?.rows.map((row) => `${row.change}: ${row.subject}: from ${row.before} to ${row.after}`) ?? [];
  const front = overview ? [`${overview.gate}: ${overview.title}`, ...unread, ...changes, ...overview.caveats, ''] : [];
  const lines = sections.flatMap(({ gate, title, caveats, remarks, provenance, violations, again }) => [
    `${gate}: ${title}`,
    ...caveats,
    ...remarks,
    ...provenance,
    ...violations.flatMap(({ guarantee, headline, accepted, story }) => [
      '',
      `${guarantee}: ${headline}${accepted === undefined ? '' : ` (accepted: ${accepted})`}`,
      ...storyText(story),
    ]),
    ...(again ? ['', `Again: ${again}`] : []),
    '',
  ]);
  const text = [...front, ...lines, 'The pictures need scripts: download this file and open it.']
    .map(printable)
    .join('\n');
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}

/** Apart from that fallback, users' text gets into the file only in base64, where it cannot end an element. */
async function writePage(
  path: string,
  judged: readonly ReportedHistory[],
  overview: Overview | undefined,
): Promise<void> {
  const allowance = allowanceOf(judged);
  const sections: Section[] = [];
  const chunks: Record<string, string> = {};
  for (const [n, one] of judged.entries()) {
    const { section, legend, columns, texts } = await sectionOf(one, allowance);
    sections.push(section);
    Object.assign(chunks, {
      [`legend-${n}`]: await packedJson(legend),
      [`columns-${n}`]: columns,
      [`texts-${n}`]: texts,
    });
  }
  const report = { sections, overview };
  chunks.report = await packedJson(report);

  const [script, style] = await Promise.all([bundled('js'), bundled('css')]);
  const digest = createHash('sha256').update(script).digest('base64');
  replaceFile(
    path,
    `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-${digest}'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>Fencepost</title>
<style>${style}</style>
<pre id="without-scripts">${withoutScripts(report)}</pre>
${Object.entries(chunks)
  .map(([id, data]) => `<script type="application/gzip" id="${id}">${data}</script>`)
  .join('\n')}
<script>${script}</script>
</html>
`,
  );
}
