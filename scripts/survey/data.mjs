// What the survey runs for a library, from its survey.yaml, and what came of it, in docs/results/libraries/NAME.json.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { replaceFile } from '../../dist/results/store/replace-file.js';
import { readYaml } from '../../dist/results/store/yaml-file.js';
import { readLibrary } from '../../dist/runner/libraries/manifest.js';
import { phases } from '../../dist/workloads/election/script.js';

const names = z.array(z.string());

const schema = z.strictObject({
  /** The faults of the table's columns, each tried in a run of its own. */
  faults: names,
  /** Rarer faults and overlapping ones, which not every library has been run under. They get a table of their own. */
  'further-faults': names.default([]),
  /** Further rows: the library with a setting or a habit that is meant to mend a broken cell, or to show another. */
  variants: z.array(z.strictObject({ flags: z.string(), about: z.string(), faults: names })).default([]),
  /** What the library's own docs say that it does not guarantee, in our words and with the place. */
  disclaimer: z.string().optional(),
  /** Why cells are broken. An entry without `faults` explains its anomalies under any fault. */
  causes: z
    .array(
      z.strictObject({
        anomalies: names,
        faults: names.optional(),
        origin: z.enum(['library', 'store', 'design']),
        why: z.string(),
        remedy: z.string().optional(),
      }),
    )
    .default([]),
  /** Faults under which a run outside the saved results had two leaders, each with what was seen and its cause. */
  rarely: z.record(z.string(), z.string()).default({}),
  /** Each with the flags of a run that shows it and, for a pair, of one that does not. Both start with `--library`. */
  bugs: z
    .array(
      z.strictObject({
        title: z.string(),
        report: z.string(),
        symptom: names,
        /** The episodes in which that anomaly is this bug's. With a phase, the survey runs no others. */
        in: z
          .strictObject({ phase: z.enum(phases), variant: z.string() })
          .partial()
          .default({}),
        /** A `--duration` that keeps the survey to the most telling of those episodes. */
        budget: z.int().optional(),
        shows: z.string(),
        fixed: z.string().optional(),
        /** If it takes a scenario: the kind of behaviour that the default run lacks. */
        needs: z.string().optional(),
        note: z.string().optional(),
      }),
    )
    .default([]),
  /** Reported bugs that the survey does not reproduce, and why. */
  'not-reproduced': z.array(z.strictObject({ title: z.string(), report: z.string(), why: z.string() })).default([]),
});

const resultsFile = (name) => join(import.meta.dirname, '../../docs/results/libraries', `${name}.json`);

/** A library's results, as lists by the flags that made them. */
const readResults = (name) =>
  existsSync(resultsFile(name)) ? JSON.parse(readFileSync(resultsFile(name), 'utf8')) : {};

export const anomaliesOf = ({ guarantees }) => guarantees.flatMap(({ anomalies = [] }) => anomalies);

/** Split twice as many ways as there are phases, a run of one fault has each phase of that fault in a shard of its own. */
const narrowing = ({ in: { phase }, budget }) =>
  (phase ? ` --shard ${phases.indexOf(phase) + 1}/${2 * phases.length}` : '') + (budget ? ` --duration ${budget}` : '');

export async function readSurvey(name) {
  const library = await readLibrary(name);
  const { content } = await readYaml(join(library.folder, 'survey.yaml'), schema);
  const further = { flags: '', about: 'Under further faults:', faults: content['further-faults'] };
  const variants = content.variants.map((row) => ({ ...row, about: `With \`${row.flags}\`: ${row.about.trim()}` }));
  const rows = [{ flags: '', faults: content.faults }, further, ...variants].map((row) => ({
    ...row,
    cells: row.faults.map((fault) => ({
      fault,
      flags: [`--library ${name}@${library.version}`, row.flags, `--nemesis ${fault}`].filter(Boolean).join(' '),
    })),
  }));
  const bugs = content.bugs.map((bug) => ({
    ...bug,
    sides: [bug.shows, bug.fixed].filter(Boolean).map((typed) => ({ typed, flags: typed + narrowing(bug) })),
  }));
  return { ...content, library, rows, bugs, results: readResults(name) };
}

/** Also drops the results of commands that the survey no longer has. */
export async function saveResult(name, flags, result) {
  const { rows, bugs } = await readSurvey(name);
  const results = readResults(name);
  results[flags] = [...(results[flags] ?? []).filter(({ seed }) => seed !== result.seed), result];
  const wanted = new Set(
    [...rows.flatMap(({ cells }) => cells), ...bugs.flatMap(({ sides }) => sides)].map((it) => it.flags),
  );
  const entries = [...wanted]
    .filter((key) => results[key])
    .map((key) => {
      const lines = results[key].toSorted((a, b) => a.seed - b.seed).map((one) => `    ${JSON.stringify(one)}`);
      return `  ${JSON.stringify(key)}: [\n${lines.join(',\n')}\n  ]`;
    });
  mkdirSync(dirname(resultsFile(name)), { recursive: true });
  replaceFile(resultsFile(name), `{\n${entries.join(',\n')}\n}\n`);
}
