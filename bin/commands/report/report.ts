import { type Command, Option } from 'commander';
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
    .addOption(
      new Option(
        '--compare',
        'show what changed between two folders, BEFORE and AFTER; exit with 1 if something got worse',
      ).conflicts(['expect', 'require']),
    )
    .option('--out <dir>', 'the folder in which the report gets a new folder', defaults.out)
    .option('--json', 'print one line of JSON for each run, or for the comparison, and nothing else')
    .action(async (dirs: string[], flags: ReportFlags) => {
      const command = flags.compare
        ? (await import('./compare-runs.ts')).compareRuns
        : (await import('./report-runs.ts')).report;
      process.exitCode = await command(dirs, flags);
    });
}
