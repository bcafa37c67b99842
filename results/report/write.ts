import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { History } from '../../checker/history/history.ts';
import type { Judge, Judgement } from '../../checker/judgement.ts';
import { promiseOf } from './advice.ts';
import { decideCheckGate } from '../gate/gate.ts';
import { type Matrix, matricesOf } from '../gate/matrix.ts';
import { printable } from '../render/printable.ts';
import { replaceFile } from '../store/replace-file.ts';
import type { SavedRun, UnsupportedWorkload } from '../store/run-record.ts';
import { storyText } from '../render/story.ts';
import type { Report, Section, Shortfall } from './content.ts';
import { type Judged, sectionOf } from './section.ts';
import { packed } from './timeline.ts';

const nothingLacking: Shortfall = { gaps: [], runsLeftOut: 0 };

/** Writes one page for one run, or for a suite or several runs. */
export function writeRunReport(
  path: string,
  runs: readonly { run: SavedRun; history: History }[],
  unsupported: readonly UnsupportedWorkload[] = [],
  shortfall = nothingLacking,
): Promise<void> {
  const judged = runs.map(({ run, history }) => ({ record: run.record, history }));
  const records = judged.map(({ record }) => record);
  const alone = runs.length + shortfall.runsLeftOut === 1 && unsupported.length + shortfall.gaps.length === 0;
  return writePage(path, judged, alone ? [] : matricesOf(records, unsupported), shortfall);
}

/** Writes one page for the files of a `check`. */
export function writeCheckReport(
  path: string,
  checked: readonly { file: string; history: History; judgement: Judgement; command?: string[]; judge?: Judge }[],
  {
    unread = [],
    required = [],
  }: { unread?: readonly { file: string; problem: string }[]; required?: readonly string[] } = {},
): Promise<void> {
  const { reasons } = decideCheckGate(
    checked.map(({ judgement }) => judgement),
    required,
  );
  const gaps = [...unread.map(({ file, problem }) => `${file}: ${problem}`), ...reasons];
  return writePage(path, checked, [], { gaps, runsLeftOut: 0 });
}

const operationsInAPage = 1_100_000;

/** The most operations that one history may bring. What short histories leave of their share goes to the long ones. */
function allowanceOf(judged: readonly Judged[]): number {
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

/** The bundle is a product of the build, so it lies in `dist` even when this file runs from source. */
function bundled(extension: string): Promise<string> {
  return readFile(createRequire(import.meta.url).resolve(`#page.${extension}`), 'utf8');
}

/** What a reader sees where scripts are blocked, as Jenkins does by default. The page replaces it. */
function withoutScripts(sections: readonly Section[], { gaps }: Shortfall): string {
  const lines = sections.flatMap(({ verdict, title, caveats, grounds, violations, again }) => [
    `${verdict}: ${title}`,
    ...caveats,
    ...grounds,
    ...violations.flatMap(({ guarantee, headline, story }) => ['', `${guarantee}: ${headline}`, ...storyText(story)]),
    ...(again ? ['', `Again: ${again}`] : []),
    '',
  ]);
  const text = [...gaps, ...lines, 'The pictures need scripts: download this file and open it.']
    .map(printable)
    .join('\n');
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}

/** Apart from that fallback, users' text gets into the file only in base64, where it cannot end an element. */
async function writePage(
  path: string,
  judged: readonly Judged[],
  matrices: Matrix[],
  shortfall: Shortfall,
): Promise<void> {
  const allowance = allowanceOf(judged);
  const sections: Section[] = [];
  const parcels: Record<string, string> = {};
  for (const [n, one] of judged.entries()) {
    const { section, legend, columns, texts } = await sectionOf(one, allowance);
    sections.push(section);
    Object.assign(parcels, {
      [`legend-${n}`]: await packedJson(legend),
      [`columns-${n}`]: columns,
      [`texts-${n}`]: texts,
    });
  }
  const names = sections.flatMap(({ guarantees }) => guarantees.map(({ name }) => name));
  const promises = Object.fromEntries(names.map((name) => [name, promiseOf(name)]));
  parcels.report = await packedJson({ sections, matrices, promises, ...shortfall } satisfies Report);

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
<pre id="without-scripts">${withoutScripts(sections, shortfall)}</pre>
${Object.entries(parcels)
  .map(([id, data]) => `<script type="application/gzip" id="${id}">${data}</script>`)
  .join('\n')}
<script>${script}</script>
</html>
`,
  );
}
