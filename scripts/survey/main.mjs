// Runs each lock library, and each known bug's command, and writes libraries.md and library-bugs.md in docs/results.
// Every result is saved at once in docs/results/libraries/NAME.json, so it goes on where it stopped.
//
//   npm run survey -- [NAME...] [--only defaults|variants|bugs] [--match REGEX] [--again] [--seeds 1] [--jobs 1]
//                     [--keys N] [--list] [--pages]
//
// The three parts run in that order. --match keeps only the runs whose flags, with their --seed, match. --again also
// repeats the runs that have a result. --seeds is how often each command is tried. --jobs makes several runs at a time, and
// --keys limits the episodes that each has at a time, so that they fit into memory together.
// --list only prints what is left to run, and --pages only writes the pages.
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
    keys: { type: 'string' },
    again: { type: 'boolean' },
    list: { type: 'boolean' },
    pages: { type: 'boolean' },
  },
});

/** The commands of a library in each part of the survey. */
const parts = {
  defaults: ({ uses }) => uses.slice(0, 1),
  variants: ({ uses }) => uses.slice(1),
  bugs: ({ bugs }) => bugs.flatMap(({ sides }) => sides),
};
if (values.only && !Object.hasOwn(parts, values.only)) throw new Error(`--only takes ${Object.keys(parts).join(', ')}`);

/** The runs that have no result yet, or only an inconclusive one. A command that is tried several times takes the seeds 1, 2, 3 and so on. */
function missingRuns(survey, part) {
  const { library, results } = survey;
  return parts[part](survey).flatMap(({ flags }) =>
    Array.from({ length: Number(values.seeds) }, (_, at) => ({ library, part, flags, seed: at + 1 })).filter(
      ({ seed }) =>
        values.again || !results[flags]?.some((result) => result.seed === seed && result.verdict !== 'inconclusive'),
    ),
  );
}

async function work(queue) {
  for (let next; (next = queue.shift());) {
    const [command, run] = next;
    try {
      const result = await runOnce(run, values.keys);
      await saveResult(run.library.name, run.flags, result);
      console.log(`${command}: ${[result.verdict, ...anomaliesOf(result), ...result.reasons].join(', ')}`);
    } catch (error) {
      console.error(`${command}: ${error.message}`);
      process.exitCode = 2;
    }
  }
}

const surveys = await Promise.all((positionals.length > 0 ? positionals : libraryNames()).map(readSurvey));
const runs = (values.only ? [values.only] : Object.keys(parts)).flatMap((part) =>
  surveys.flatMap((survey) => missingRuns(survey, part)),
);
const byCommand = new Map(runs.map((run) => [`${run.flags} --seed ${run.seed}`, run]));
const queue = [...byCommand].filter(([command]) => new RegExp(values.match).test(command));
if (values.list) {
  for (const [command] of queue) console.log(command);
} else {
  if (!values.pages) await Promise.all(Array.from({ length: Number(values.jobs) }, () => work(queue)));
  await writePages();
}
