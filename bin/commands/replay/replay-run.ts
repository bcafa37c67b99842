import { againOf } from '../../../results/render/run-text.ts';
import { assessRun } from '../../../results/gate/gate.ts';
import { openRuns } from '../../../results/gate/reopen.ts';
import { printable } from '../../../results/render/printable.ts';
import type { SavedRun } from '../../../results/store/run-record.ts';
import { readPlan } from '../../../results/store/saved-runs.ts';
import { count } from '../../../results/render/wording.ts';
import { judges } from '../../../runner/catalogue.ts';
import type { Plan } from '../../../runner/run/plan.ts';
import { load } from '../../../runner/spec/load.ts';
import { replaySpec } from '../../../runner/spec/replay-spec.ts';
import type { RunSpec } from '../../../runner/spec/run-spec.ts';
import { runInTerminal } from '../run/in-terminal.ts';
import type { ReplayFlags } from './replay.ts';
import { printGate } from '../../print-gate.ts';

function choose(runs: readonly SavedRun[], dir: string): SavedRun {
  const chosen =
    runs.find(({ record }) => assessRun(record).gate === 'violation') ??
    runs.find(({ record }) => record.verdict === 'violation') ??
    (runs.length === 1 ? runs[0] : undefined);
  if (chosen) return chosen;
  throw new Error(`${dir} holds ${count(runs.length, 'run')} and no violation; give the folder of one run`);
}

/** The command `replay`. Returns the exit code. */
export async function replay(dir: string, { runs, out, json }: ReplayFlags): Promise<number> {
  const { record, dir: from } = choose((await openRuns([dir], judges)).runs, dir);
  console.error(printable(`Replaying ${from}: ${againOf(record)}`));
  const spec = await replaySpec(record.spec as RunSpec, { runs, out });
  const batch = await runInTerminal(
    (observer) => load(spec, {}, observer),
    json === true,
    (await readPlan(from)) as Plan,
  );

  const fresh = record.violations.filter(({ accepted }) => accepted === undefined);
  for (const guarantee of new Set((fresh.length > 0 ? fresh : record.violations).map((one) => one.guarantee))) {
    const again = batch.runs.filter((run) => run.record.violations.some((one) => one.guarantee === guarantee));
    const replays = count(batch.runs.length + (batch.discarded ?? 0), 'replay');
    const line = `  The violation of ${guarantee} recurred in ${again.length} of ${replays}.`;
    console[json ? 'error' : 'log'](printable(line));
  }
  return printGate(batch, { json });
}
