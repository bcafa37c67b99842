// A test's folders are deleted when it ends, so a failed test takes the verdicts and stories of its runs with it.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { storyText } from '../results/render/story.ts';

/** The folders in which tests save runs. */
export const runFolders = new Set();

const most = { runs: 10, violations: 3 };

function* runFilesIn(folder) {
  if (!existsSync(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.name === 'run.json') yield join(folder, entry.name);
    else if (entry.isDirectory() && !/^(node_modules|original)$/.test(entry.name))
      yield* runFilesIn(join(folder, entry.name));
  }
}

/** Some tests write a run.json that is no run's. */
function recordsIn(file) {
  try {
    const record = JSON.parse(readFileSync(file, 'utf8'));
    return record.workload ? [record] : [];
  } catch {
    return [];
  }
}

function linesOf(record) {
  const { verdict = 'never ended', workload, backend, seed, nemesis, reasons = [], violations = [] } = record;
  return [
    `${verdict}: ${workload} on ${backend} under ${nemesis?.used.join() || 'no fault'}, seed ${seed}`,
    ...reasons.map((reason) => `  ${reason}`),
    ...violations
      .slice(0, most.violations)
      .flatMap(({ guarantee, headline, story = [] }) => [
        `  ✗ ${guarantee}: ${headline}`,
        ...storyText(story).map((line) => `    ${line}`),
      ]),
  ];
}

/** The verdict and story of the runs that were saved since a time, those that did not pass first. */
export function storiesSince(timeMs) {
  return [...runFolders]
    .flatMap((folder) => [...runFilesIn(folder)])
    .filter((file) => statSync(file).mtimeMs >= timeMs)
    .flatMap(recordsIn)
    .sort((a, b) => Number(a.verdict === 'pass') - Number(b.verdict === 'pass'))
    .slice(0, most.runs)
    .flatMap(linesOf)
    .join('\n');
}
