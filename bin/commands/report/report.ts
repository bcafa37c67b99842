import type { Command } from 'commander';
import { parseRequired } from '../../../results/gate/required.ts';
import { defaults } from '../../../runner/spec/defaults.ts';
import type { ReportFlags } from './report-runs.ts';

export function addReport(program: Command): void {
  program
    .command('report')
    .description('merge saved runs, such as the shards of a suite, into one verdict and one report')
    .argument('<dir...>', 'folders that are runs or hold them')
    .option('--expect <file>', 'the accepted violations (default: those that each run accepted)')
    .option('--require <names>', 'guarantees that some run must have tested, with commas between them', parseRequired)
    .option('--out <dir>', 'the folder in which the report gets a new folder', defaults.out)
    .option('--json', 'print one line of JSON for each run, and nothing else')
    .action(async (dirs: string[], flags: ReportFlags) => {
      process.exitCode = await (await import('./report-runs.ts')).report(dirs, flags);
    });
}
