import { InvalidArgumentError, type Command } from 'commander';
import { defaultMemoryLimitMb, defaultTimeLimitMs } from '../../../checker/linearizability/search/budget.ts';
import type { CheckFlags } from './check-files.ts';

function positive(text: string): number {
  const number = Number(text);
  if (!(number > 0 && Number.isFinite(number))) throw new InvalidArgumentError('It must be a number above 0.');
  return number;
}

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('judge saved histories, from Fencepost or any other tool')
    .argument(
      '<file...>',
      "JSON Lines, a JSON array, Jepsen's EDN or log (gzipped or not), a run folder, or - for standard input",
    )
    .option(
      '--model <name>',
      "a model that `list` names, or the path of your own (default: a saved run's, or cas-register)",
    )
    .option('--initial <json>', 'the starting value of every key (default: absent)')
    .option('--time-limit <seconds>', 'for judging each file', positive, defaultTimeLimitMs / 1000)
    .option('--memory-limit <MB>', 'for the whole process', positive, defaultMemoryLimitMb)
    .option('--report <file.html>', 'also write a report')
    .option('--json', 'print one line of JSON for each file')
    .action(async (files: string[], flags: CheckFlags) => {
      const { checkFiles } = await import('./check-files.ts');
      process.exitCode = await checkFiles(files, flags);
    });
}
