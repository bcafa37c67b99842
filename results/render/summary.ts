import {
  acceptanceOf,
  adviceOf,
  againOf,
  caveatsOf,
  circumstancesOf,
  episodesOf,
  needsOf,
  provenanceOf,
  remarksOnRuns,
  timingsOfRuns,
  unseenText,
} from './run-text.ts';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import { assessRun, decideGate } from '../gate/gate.ts';
import { sentencesOf } from '../gate/reasons.ts';
import { plain, table, verbatim } from './markdown.ts';
import { type Matrix, matricesOf } from '../gate/matrix.ts';
import { readSavedHistory } from '../store/saved-history.ts';
import type { Batch, RunRecord, SavedRun } from '../store/run-record.ts';
import { storyOf, storyText } from './story.ts';
import { count, gateWords, statuses, timingHeadings } from './wording.ts';

/** GitHub drops a summary above 1 MiB, and nobody reads that far. */
const storiesShown = 5;
const notesShown = 30;
const timingsShown = 60;

async function violationBlock({ record, dir }: SavedRun): Promise<string> {
  const [violation] = record.violations.filter(({ accepted }) => accepted === undefined);
  const story = storyText(storyOf(violation, faultWindows((await readSavedHistory(dir)).marks)));
  return [
    `### ${plain(`${violation.guarantee}: ${violation.headline}`)}`,
    plain([`In ${circumstancesOf(record)}.`, violation.explanation, ...acceptanceOf(violation)].join(' ')),
    verbatim([...story, '', againOf(record, violation)]),
    ...adviceOf(violation).map(plain),
    ...needsOf(record).map(plain),
  ].join('\n\n');
}

const tableOf = ({ store, faults, rows }: Matrix): string =>
  table([
    [plain(store), 'guarantee', ...faults.map(plain)],
    ...rows.map(({ workload, guarantee, cells }) => [
      plain(workload),
      plain(guarantee),
      ...cells.map((cell) => (cell ? `${statuses[cell.status].sign} ${statuses[cell.status].word}` : '')),
    ]),
  ]);

function notesOf(record: RunRecord): string[] {
  const accepted = record.violations.flatMap(({ guarantee, accepted: why }) =>
    why === undefined ? [] : `${guarantee} is broken, and accepted: ${why}`,
  );
  const again = record.attempt ? [`a fault did not land, so this is attempt ${record.attempt}`] : [];
  return [...sentencesOf(assessRun(record).reasons), ...again, ...episodesOf(record), ...new Set(accepted)].map(
    (note) => `${circumstancesOf(record)}: ${note}`,
  );
}

/** A job summary in GitHub's Markdown. Its first words say where the build stands. */
export async function jobSummary(batch: Batch): Promise<string> {
  const records = batch.runs.map(({ record }) => record);
  const failing = batch.runs.filter(({ record }) => assessRun(record).gate === 'violation');
  const gate = decideGate(batch);
  const caveats = records.map((record) => [...provenanceOf(record), ...caveatsOf(record)]);
  // What is true of one run only, such as that it had no server faults, is no caveat of the whole.
  const shared = (caveats[0] ?? []).filter((caveat) => caveats.every((others) => others.includes(caveat)));
  const notes = new Set([
    ...sentencesOf(gate.reasons),
    ...shared,
    ...records.flatMap(notesOf),
    ...remarksOnRuns(records),
    ...batch.unseen.map(unseenText),
  ]);
  const timings = timingsOfRuns(records).slice(0, timingsShown);
  const blocks = [
    `## ${gateWords[gate.verdict]}`,
    ...(await Promise.all(failing.slice(0, storiesShown).map(violationBlock))),
    ...matricesOf(records, batch.unsupported).map(tableOf),
    timings.length > 0 && table([['run', ...timingHeadings], ...timings.map((row) => row.map(plain))]),
    [...notes]
      .slice(0, notesShown)
      .map((note) => `- ${plain(note)}`)
      .join('\n'),
    plain(
      `Fencepost made ${count(records.length + (batch.discarded ?? 0), 'run')}. The report is ${batch.dir}/report.html.`,
    ),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n\n`;
}
