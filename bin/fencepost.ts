#!/usr/bin/env node
import { appendFileSync } from 'node:fs';
import { CommanderError } from 'commander';
import { reservedOutputDrained } from '../clients/in-process/reserved-output.ts';
import { gateWords } from '../results/render/wording.ts';
import { plain } from '../results/render/markdown.ts';
import { printable } from '../results/render/printable.ts';
import { addSecretsIn, mask, maskQuoted } from '../secrets/mask.ts';
import { exitCode } from './exit-code.ts';
import { guardHeap } from './heap-guard.ts';
import { program } from './program.ts';

function giveUp(error: unknown): number {
  try {
    addSecretsIn(process.argv);
  } catch (tooMany) {
    error = tooMany;
  }
  const message = maskQuoted(error instanceof Error ? error.message : String(error));
  // Commander has printed its own message, or the help.
  if (!(error instanceof CommanderError)) console.error(`fencepost: ${printable(message)}`);
  else if (error.exitCode === 0) return 0;
  // Such as the end of the log of a server that would not start.
  for (const line of (error as { details?: string[] } | undefined)?.details ?? [])
    console.error(`  ${printable(mask(line))}`);

  const summary = process.env.GITHUB_STEP_SUMMARY;
  try {
    if (summary) appendFileSync(summary, `## ${gateWords['could-not-run']}\n\n${plain(message)}\n\n`);
  } catch {
    // The message is on the terminal already, and the exit code must stay 2.
  }
  return exitCode(['could-not-run']);
}

// Left to Node, a crash would exit with 1, which means a violation.
process.on('uncaughtException', (error) => process.exit(giveUp(error)));

// A reader such as `head` may close the pipe early, and a terminal may hang up. That changes no verdict.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'EIO') process.exit(exitCode(['could-not-run']));
  });
}

guardHeap();

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = giveUp(error);
}

// A user's adapter or model may have left sockets and timers behind. Output to a pipe must drain first.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
await reservedOutputDrained();
process.exit(process.exitCode);
