import { Command } from 'commander';
import { addCheck } from './commands/check/check.ts';
import { addDoctor } from './commands/doctor.ts';
import { addInit } from './commands/init/init.ts';
import { addList } from './commands/list.ts';
import { addReplay } from './commands/replay/replay.ts';
import { addReport } from './commands/report/report.ts';
import { addRun } from './commands/run/run.ts';
import { usageErrors } from './usage-errors.ts';

/** Each command loads its work only when it runs, which keeps `--help` quick. */
export const program = new Command('fencepost')
  .description('With this store and this client, can two nodes ever own the same thing?')
  .configureOutput(usageErrors)
  .exitOverride();

for (const add of [addRun, addCheck, addReplay, addReport, addInit, addList, addDoctor]) add(program);
