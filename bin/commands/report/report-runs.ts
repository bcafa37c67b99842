import { allFaults } from '../../../nemesis/faults.ts';
import { readExpectations } from '../../../results/gate/expectations.ts';
import { mergeRuns } from '../../../results/gate/merge.ts';
import { publishBatch } from '../../../results/publish.ts';
import { resultOf } from '../../../results/render/result.ts';
import { renderBatch } from '../../../results/render/terminal.ts';
import { createFolder } from '../../../results/store/run-folder.ts';
import { judges, workloads } from '../../../runner/catalogue.ts';
import { launcher } from '../../../runner/spec/launcher.ts';
import { printGate } from '../../print-gate.ts';

export interface ReportFlags {
  expect?: string;
  require?: string[];
  compare?: true;
  out: string;
  json?: true;
}

/** The command `report`. Returns the exit code. */
export async function report(dirs: string[], { expect, require: required, out, json }: ReportFlags): Promise<number> {
  const expectations =
    expect === undefined ? undefined : await readExpectations(expect, { workloads, faults: allFaults });
  const batch = { ...(await mergeRuns(dirs, { judges, expectations, required })), dir: createFolder(out, 'report') };
  // The runs may come from another machine, where Fencepost was started with other words.
  const startedWith = launcher();
  for (const { record } of batch.runs) record.launcher = startedWith;
  await publishBatch(batch, judges);
  if (json) for (const run of batch.runs) console.log(JSON.stringify(resultOf(run)));
  else console.log(await renderBatch(batch));
  return printGate(batch, { json, expecting: true });
}
