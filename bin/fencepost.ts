#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { printable } from '../results/printable.ts';
import { addCheck } from './check.ts';
import { addDoctor } from './doctor.ts';
import { exitCode } from './exit-code.ts';
import { addList } from './list.ts';
import { addRun } from './run.ts';

function giveUp(error: unknown): number {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : exitCode(['could-not-run']);
  console.error(`fencepost: ${printable(error instanceof Error ? error.message : String(error))}`);
  return exitCode(['could-not-run']);
}

// Left to Node, a crash would exit with 1, which means a violation.
process.on('uncaughtException', (error) => process.exit(giveUp(error)));

// Each command loads its work only when it runs, which keeps `--help` quick.
const program = new Command('fencepost')
  .description('With this store and this client, can two nodes ever own the same thing?')
  .exitOverride();

addRun(program);
addCheck(program);
addList(program);
addDoctor(program);

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = giveUp(error);
}

// A user's adapter or model may have left sockets and timers behind. Output to a pipe must drain first.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
process.exit();
