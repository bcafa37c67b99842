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
  /** Three cells of the summary, from the library's docs and source: how a holder learns of a loss, its token, what to change. */
  loss: z.string(),
  token: z.string(),
  change: z.string(),
  /** What a reader must know about how it is used or measured. */
  note: z.string().optional(),
  /** Other uses than the default, each with a result of its own: their flags, by their names. */
  variants: z.record(z.string(), z.string()).default({}),
  /** What the library's own docs say that it does not guarantee, in our words and with the place. */
  disclaimer: z.string().optional(),
  /** Why guarantees break. The first entry that fits explains a violation. One without `faults` or `uses` fits any. */
  causes: z
    .array(
      z.strictObject({
        anomalies: names,
        faults: names.optional(),
        /** `default`, or the names of variants. */
        uses: names.optional(),
        origin: z.enum(['library', 'store', 'design']),
        why: z.string(),
      }),
    )
    .default([]),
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
  const release = `--library ${name}@${library.version}`;
  const uses = Object.entries({ default: '', ...content.variants }).map(([use, set]) => ({
    use,
    set,
    flags: `${release} ${set}`.trim(),
  }));
  const bugs = content.bugs.map((bug) => ({
    ...bug,
    sides: [bug.shows, bug.fixed].filter(Boolean).map((typed) => ({ typed, flags: typed + narrowing(bug) })),
  }));
  return { ...content, library, uses, bugs, results: readResults(name) };
}

/** Also drops the results of commands that the survey no longer has. */
export async function saveResult(name, flags, result) {
  const { uses, bugs } = await readSurvey(name);
  const results = readResults(name);
  results[flags] = [...(results[flags] ?? []).filter(({ seed }) => seed !== result.seed), result];
  const wanted = new Set([...uses, ...bugs.flatMap(({ sides }) => sides)].map((it) => it.flags));
  const entries = [...wanted]
    .filter((key) => results[key])
    .map((key) => {
      const lines = results[key].toSorted((a, b) => a.seed - b.seed).map((one) => `    ${JSON.stringify(one)}`);
      return `  ${JSON.stringify(key)}: [\n${lines.join(',\n')}\n  ]`;
    });
  mkdirSync(dirname(resultsFile(name)), { recursive: true });
  replaceFile(resultsFile(name), `{\n${entries.join(',\n')}\n}\n`);
}
