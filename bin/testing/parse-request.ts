import { Command } from 'commander';
import { addRun } from '../commands/run/run.ts';

/** The request that these arguments of `run` make. Throws where the command would refuse a flag. */
export function parseRequest(args) {
  const program = new Command().exitOverride();
  addRun(program);
  return program.commands[0]
    .action(() => {})
    .parse(args, { from: 'user' })
    .opts();
}
