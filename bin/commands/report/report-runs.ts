import { faults } from '../../../nemesis/faults.ts';
import { accept, readExpectations, unseenAmong } from '../../../results/gate/expectations.ts';
import { gateOf } from '../../../results/gate/gate.ts';
import { publishBatch } from '../../../results/publish.ts';
import { resultOf } from '../../../results/render/result.ts';
import { createFolder } from '../../../results/store/run-folder.ts';
import { findRuns } from '../../../results/store/saved-runs.ts';
import { workloads } from '../../../runner/catalogue.ts';
import type { ReportFlags } from './report.ts';
import { closeGate, renderBatch } from '../../tell.ts';

/** The command `report`. Answers the exit code. */
export async function report(dirs: string[], { expect, out, json }: ReportFlags): Promise<number> {
  const expectations = expect === undefined ? undefined : await readExpectations(expect, { workloads, faults });
  const { stoppedEarly, ...found } = await findRuns(dirs);
  const runs = found.runs.map(({ dir, record }) => ({
    dir,
    record: expectations ? accept(record, expectations) : record,
  }));
  if (runs.every(({ record }) => gateOf(record) !== 'violation')) {
    found.gaps.push(...stoppedEarly.map((dir) => `${dir} stopped before its last seed; run it with --expect too`));
    const shrunk = runs.filter(({ record }) => record.shrunkFrom);
    found.gaps.push(...shrunk.map(({ dir }) => `${dir} was shrunk to one violation; run it with --expect too`));
  }
  const batch = { ...found, runs, unseen: unseenAmong(runs, expectations ?? []), dir: createFolder(out, 'report') };
  await publishBatch(batch);
  if (json) for (const run of runs) console.log(JSON.stringify(resultOf(run)));
  else console.log(await renderBatch(batch));
  return closeGate(batch, { json, expecting: true });
}
