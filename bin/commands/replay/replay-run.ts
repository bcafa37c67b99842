import { againOf } from '../../../results/render/run-text.ts';
import { assessRun } from '../../../results/gate/gate.ts';
import { openRuns } from '../../../results/gate/reopen.ts';
import { printable } from '../../../results/render/printable.ts';
import type { SavedRun } from '../../../results/store/run-record.ts';
import { readPlan } from '../../../results/store/saved-runs.ts';
import { count } from '../../../results/render/wording.ts';
import { judges } from '../../../runner/catalogue.ts';
import type { SavedInputs } from '../../../runner/spec/resolve/resolve.ts';
import { runInTerminal } from '../run/in-terminal.ts';
import type { ReplayFlags } from './replay.ts';
import { parseRequest } from '../run/run.ts';
import { printGate } from '../../print-gate.ts';

/** Real servers keep their own time, so one replay that passes says little. */
const realReplays = 5;

function choose(runs: readonly SavedRun[], dir: string): SavedRun {
  const chosen =
    runs.find(({ record }) => assessRun(record).gate === 'violation') ??
    runs.find(({ record }) => record.verdict === 'violation') ??
    (runs.length === 1 ? runs[0] : undefined);
  if (chosen) return chosen;
  throw new Error(`${dir} holds ${count(runs.length, 'run')} and no violation; give the folder of one run`);
}

/** The command `replay`. Answers the exit code. */
export async function replay(dir: string, { runs, out, json }: ReplayFlags): Promise<number> {
  const { record, dir: from } = choose((await openRuns([dir], judges)).runs, dir);
  console.error(printable(`Replaying ${from}: ${againOf(record)}`));
  const request = {
    ...parseRequest(record.command.slice(1)),
    // A replay asks whether the violation comes back, and a downloaded run comes without its file of accepted ones.
    expect: undefined,
    require: [],
    runs: runs ?? (record.host === 'simulation' ? 1 : realReplays),
    out,
  };
  const saved = { plan: await readPlan(from), spec: record.spec } as SavedInputs;
  const batch = await runInTerminal(request, json === true, saved);

  const fresh = record.violations.filter(({ accepted }) => accepted === undefined);
  for (const guarantee of new Set((fresh.length > 0 ? fresh : record.violations).map((one) => one.guarantee))) {
    const again = batch.runs.filter((run) => run.record.violations.some((one) => one.guarantee === guarantee));
    const replays = count(batch.runs.length + (batch.discarded ?? 0), 'replay');
    const line = `  The violation of ${guarantee} recurred in ${again.length} of ${replays}.`;
    console[json ? 'error' : 'log'](printable(line));
  }
  return printGate(batch, { json });
}
