import type { Command } from 'commander';
import { defaults, limits } from '../../../runner/spec/defaults.ts';
import { whole } from '../../flag-values.ts';

export interface ReplayFlags {
  runs?: number;
  out: string;
  json?: true;
}

export function addReplay(program: Command): void {
  program
    .command('replay')
    .description("run a saved run's plan again, and say how often its violation comes back")
    .argument('<dir>', "a run's folder, or one that holds runs: then the first with a new violation")
    .option(
      '--runs <n>',
      'how often (default: once in simulation, which repeats exactly, else 5)',
      whole(1, limits.runs),
    )
    .option('--out <dir>', 'the folder in which the replay gets a new folder', defaults.out)
    .option('--json', 'print one line of JSON for each run, and nothing else')
    .action(async (dir: string, flags: ReplayFlags) => {
      process.exitCode = await (await import('./replay-run.ts')).replay(dir, flags);
    });
}
