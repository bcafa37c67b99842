import { againOf, caveatsOf, circumstancesOf, groundsOf, leasesOf, standingOf } from './basis.ts';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import { doubtsOf, gateOf, gateOfBatch, standings } from '../gate/gate.ts';
import { plain, table, verbatim } from './markdown.ts';
import { cellWord, type Matrix, matricesOf } from '../gate/matrix.ts';
import { historyOfRun } from '../publish.ts';
import type { Batch, RunRecord, SavedRun } from '../store/run-record.ts';
import { storyOf, storyText } from './story.ts';
import { count, statuses } from './wording.ts';

/** GitHub drops a summary above 1 MiB, and nobody reads that far. */
const storiesTold = 5;
const notesShown = 30;

async function tell(run: SavedRun): Promise<string> {
  const { record } = run;
  const [violation] = record.violations.filter(({ accepted }) => accepted === undefined);
  const story = storyText(storyOf(violation, faultWindows((await historyOfRun(run)).marks)));
  return [
    `### ${plain(`${violation.guarantee}: ${violation.headline}`)}`,
    plain([`In ${circumstancesOf(record)}.`, violation.explanation, ...standingOf(violation)].join(' ')),
    verbatim([...story, '', againOf(record)]),
  ].join('\n\n');
}

const tableOf = ({ store, faults, rows }: Matrix): string =>
  table([
    [plain(store), 'guarantee', ...faults.map(plain)],
    ...rows.map(({ workload, guarantee, cells }) => [
      plain(workload),
      plain(guarantee),
      ...cells.map((cell) => (cell ? `${statuses[cell.status].sign} ${cellWord(cell)}` : '')),
    ]),
  ]);

function notesOf(record: RunRecord): string[] {
  const accepted = record.violations.flatMap(({ guarantee, accepted: why }) =>
    why === undefined ? [] : `${guarantee} is broken, and accepted: ${why}`,
  );
  const again = record.attempt ? [`a fault did not land, so this is attempt ${record.attempt}`] : [];
  return [...doubtsOf(record), ...again, ...accepted].map((note) => `${circumstancesOf(record)}: ${note}`);
}

/** A job summary in GitHub's Markdown. Its first words say where the build stands. */
export async function jobSummary(batch: Batch): Promise<string> {
  const records = batch.runs.map(({ record }) => record);
  const failing = batch.runs.filter(({ record }) => gateOf(record) === 'violation');
  const caveats = records.map((record) => [...groundsOf(record), ...caveatsOf(record)]);
  const notes = new Set([
    ...batch.gaps,
    // What is true of one run only, such as that it had no server faults, is no caveat of the whole.
    ...(caveats[0] ?? []).filter((caveat) => caveats.every((others) => others.includes(caveat))),
    ...records.flatMap(notesOf),
    ...batch.unseen.map((unseen) => `Accepted, but not seen this time: ${unseen}`),
    ...records.flatMap((record) => leasesOf(record) ?? []),
  ]);
  const blocks = [
    `## ${standings[gateOfBatch(batch)]}`,
    ...(await Promise.all(failing.slice(0, storiesTold).map(tell))),
    ...matricesOf(records, batch.unsupported).map(tableOf),
    [...notes]
      .slice(0, notesShown)
      .map((note) => `- ${plain(note)}`)
      .join('\n'),
    plain(`Fencepost made ${count(records.length, 'run')}. All of it is in ${batch.dir}/report.html.`),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n\n`;
}
