import { InvalidArgumentError, Option, type Command } from 'commander';
import { defaultMemoryLimitMb, defaultTimeLimitMs } from '../../../checker/linearizability/search/budget.ts';
import { parseRequired } from '../../../results/gate/required.ts';
import { defaultSkewMs, type CheckFlags } from './check-flags.ts';

function positive(text: string): number {
  const number = Number(text);
  if (!(number > 0 && Number.isFinite(number))) throw new InvalidArgumentError('It must be a number above 0.');
  return number;
}

function milliseconds(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a number of milliseconds, 0 or more, without a unit.');
}

function permits(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 1 to 999999.');
}

const joined = (text: string, earlier?: string): string => (earlier === undefined ? text : `${earlier},${text}`);

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('judge saved histories, from Fencepost or any other tool')
    .argument(
      '<file...>',
      "JSON Lines, a JSON array, Jepsen's EDN or log (gzipped or not), a run folder, a log of who led when, a program's log, or - for standard input",
    )
    .option(
      '--model <name>',
      "a model that `list` names, or the path of your own (default: a saved run's, or cas-register)",
    )
    .option('--initial <json>', 'the starting value of every key (default: absent)')
    .option(
      '--require <names>',
      'inconclusive unless each of these guarantees held or is broken in some file',
      parseRequired,
    )
    .option('--won <pattern>', "in a program's log, a regular expression for the line that begins a term")
    .option('--lost <pattern>', "in a program's log, the line that ends a term")
    .option('--work <pattern>', "in a program's log, a line that shows work which only a leader may do")
    .option('--program <file>', 'take those three patterns, and the lease, from a program file')
    .option('--permits <n>', 'in a log of leaders, how many nodes may hold a key at once (default: 1)', permits)
    .option(
      '--columns <role=name,...>',
      'in a log of leaders, the columns and events whose names are not the usual ones',
      joined,
    )
    .option('--zone <name>', 'in a log of leaders, the zone of times that name none (default: UTC)')
    .option(
      '--skew <ms>',
      `in a log of leaders, how far the hosts' clocks may disagree (default: ${defaultSkewMs})`,
      milliseconds,
    )
    .addOption(
      new Option('--open-terms <meaning>', 'in a log of leaders, what became of one that logged no end').choices([
        'crashed',
        'leading',
      ]),
    )
    .option('--time-limit <seconds>', 'for judging each file', positive, defaultTimeLimitMs / 1000)
    .option('--memory-limit <MB>', 'for the whole process', positive, defaultMemoryLimitMb)
    .option('--report <file.html>', 'also write a report')
    .option('--json', 'print one line of JSON for each file')
    .action(async (files: string[], flags: CheckFlags) => {
      const { checkFiles } = await import('./check-files.ts');
      process.exitCode = await checkFiles(files, flags);
    });
}
