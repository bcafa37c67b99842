// Each folder in testing/saved was written by the commit that it is named after. Never write one anew.
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../testing/cli.ts';

/** The runs in a folder, without those that a failure was shrunk from. */
const runsIn = (cwd, folder) =>
  readdirSync(join(cwd, folder), { recursive: true })
    .filter((file) => basename(file) === 'run.json' && !file.includes('original'))
    .map((file) => join(folder, dirname(file)))
    .sort();

const outcomeOf = ({ verdict, violations }) => ({
  verdict,
  violations: [...new Set(violations.map(({ guarantee, anomaly }) => `${guarantee}: ${anomaly}`))].sort((a, b) =>
    String(a).localeCompare(String(b)),
  ),
});

describe.concurrent.for([
  { commit: '5e34558', folder: 'passing', gate: 0 },
  { commit: '5e34558', folder: 'failing', gate: 1 },
  { commit: '5e34558', folder: 'accepted', gate: 0 },
  { commit: '5e34558', folder: 'shrunk', gate: 1 },
  { commit: '5e34558', folder: 'scenario', gate: 0 },
  { commit: '5e34558', folder: 'shards', gate: 0 },
  { commit: '8561518', folder: 'election', gate: 0 },
  { commit: '8561518', folder: 'failing-election', gate: 1 },
  { commit: '8561518', folder: 'failing', gate: 1 },
  { commit: '8561518', folder: 'scenario', gate: 0 },
  { commit: '8561518', folder: 'adapter', gate: 0 },
  { commit: '8561518', folder: 'shards', gate: 0 },
])('$folder of $commit', ({ commit, folder, gate }) => {
  // Runs name their adapter, scenario and expectations relative to this folder.
  const saved = join(import.meta.dirname, '../testing/saved', commit);
  const runs = runsIn(saved, folder);
  const recordOf = (run) => JSON.parse(readFileSync(join(saved, run, 'run.json'), 'utf8'));
  const outcomes = runs.map((run) => outcomeOf(recordOf(run)));

  async function open(args, { expect, onTestFinished }) {
    const cwd = scratch(onTestFinished);
    cpSync(saved, cwd, { recursive: true });
    const { exitCode, stdout, stderr } = await fencepost([...args, '--json'], { cwd });
    expect(stdout, stderr).not.toBe('');
    return { cwd, exitCode, results: jsonLines(stdout) };
  }

  test('check finds what the run found', async ({ expect, onTestFinished }) => {
    const { results } = await open(['check', ...runs], { expect, onTestFinished });
    expect(results.map(outcomeOf)).toEqual(outcomes);
  });

  test('report has every run, whole, and the same gate', async ({ expect, onTestFinished }) => {
    const { cwd, exitCode, results } = await open(['report', folder], { expect, onTestFinished });
    const factsOf = (run) => ({ ...outcomeOf(run), workload: run.workload, ...run.operations, faults: run.faults });
    expect(results).toHaveLength(runs.length);
    expect(results.map(factsOf)).toEqual(expect.arrayContaining(runs.map(recordOf).map(factsOf)));
    expect(exitCode).toBe(gate);
    expect(existsSync(join(cwd, 'fencepost-runs/latest/report.html'))).toBe(true);
  });

  // A suite's other runs are of the same workloads, without a fault.
  test.for(runs.filter((run) => !/(cas|ownership|watch)-none$/.test(run)))(
    'replay of %s ends as the run did',
    async (run, { expect, onTestFinished }) => {
      const { exitCode, results } = await open(['replay', run, '--runs', '1'], { expect, onTestFinished });
      const { workload, nemesis, verdict } = recordOf(run);
      expect(results.map(outcomeOf)).toEqual([outcomeOf(recordOf(run))]);
      expect(results[0]).toMatchObject({ workload, nemesis: nemesis.used });
      expect(exitCode).toBe(verdict === 'violation' ? 1 : 0);
    },
  );
});
