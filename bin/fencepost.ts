#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { printable } from '../results/printable.ts';
import { exitCode } from './exit-code.ts';

// Each command loads its work only when it runs, which keeps `--help` quick.
const program = new Command('fencepost')
  .description('With this store and this client, can two nodes ever own the same thing?')
  .exitOverride();

try {
  await program.parseAsync();
} catch (error) {
  // Commander has printed its own message, or the help.
  const helped = error instanceof CommanderError && error.exitCode === 0;
  if (!(error instanceof CommanderError)) {
    console.error(`fencepost: ${printable(error instanceof Error ? error.message : String(error))}`);
  }
  process.exitCode = helped ? 0 : exitCode(['could-not-run']);
}
