import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaNode } from 'execa';
import { onTestFinished } from 'vitest';
import { runFolders } from './stories.ts';

export const program = fileURLToPath(new URL('../dist/bin/fencepost.js', import.meta.url));

/** Runs the built command as a user would. */
export function fencepost(args, options = {}) {
  return execaNode(program, args, { reject: false, ipc: false, nodeOptions: [], ...options });
}

/** A folder that lasts until the current test ends. A concurrent test passes its own `onTestFinished`, and a file `afterAll`. */
export function scratch(whenDone = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), 'fencepost-test-'));
  runFolders.add(folder);
  whenDone(() => {
    runFolders.delete(folder);
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
