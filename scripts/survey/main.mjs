// Runs each lock library under each fault, and each known bug's command, and writes docs/results/libraries.md and
// docs/results/library-bugs.md. Every result is saved at once in docs/results/libraries/NAME.json, so it goes on where it stopped.
//
//   npm run survey -- [NAME...] [--only table|bugs] [--match REGEX] [--jobs 1] [--again] [--seeds 1] [--pages]
//
// --match keeps only the runs whose flags, with their --seed, match. --again also repeats the runs that have a
// result. --seeds is how often each command is tried. With names, it leaves the pages as they are. --pages runs nothing,
// and only writes the pages.
import { parseArgs } from 'node:util';
import { libraryNames } from '../../dist/runner/libraries/manifest.js';
import { writePages } from './pages.mjs';
import { anomaliesOf, readSurvey, saveResult } from './data.mjs';
import { runOnce } from './run.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string' },
    match: { type: 'string', default: '' },
    seeds: { type: 'string', default: '1' },
    jobs: { type: 'string', default: '1' },
    again: { type: 'boolean' },
    pages: { type: 'boolean' },
  },
});

/** The runs of a library that have no result yet. A command that is tried several times takes the seeds 1, 2, 3 and so on. */
async function missingRuns(name) {
  const { rows, bugs, results } = await readSurvey(name);
  const table = values.only === 'bugs' ? [] : rows.flatMap(({ cells }) => cells);
  const sides = values.only === 'table' ? [] : bugs.flatMap((bug) => bug.sides);
  return [...table, ...sides].flatMap(({ flags }) =>
    Array.from({ length: Number(values.seeds) }, (_, at) => ({ name, flags, seed: at + 1 })).filter(
      ({ seed }) => values.again || !results[flags]?.some((result) => result.seed === seed),
    ),
  );
}

async function work(queue) {
  for (let next; (next = queue.shift());) {
    const { name, flags, seed } = next;
    try {
      const result = await runOnce(flags, seed);
      await saveResult(name, flags, result);
      console.log(`${flags} --seed ${seed}: ${[result.verdict, ...anomaliesOf(result), ...result.reasons].join(', ')}`);
    } catch (error) {
      console.error(`${flags} --seed ${seed}: ${error.message}`);
      process.exitCode = 2;
    }
  }
}

if (!values.pages) {
  const all = (await Promise.all((positionals.length > 0 ? positionals : libraryNames()).map(missingRuns))).flat();
  const byCommand = new Map(all.map((run) => [`${run.flags} --seed ${run.seed}`, run]));
  const queue = [...byCommand].filter(([command]) => new RegExp(values.match).test(command)).map(([, run]) => run);
  await Promise.all(Array.from({ length: Number(values.jobs) }, () => work(queue)));
}
if (values.pages || positionals.length === 0) await writePages();
