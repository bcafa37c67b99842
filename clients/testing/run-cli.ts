import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../testing/cli.ts';

export const fixture = (name) => join(import.meta.dirname, name);

/** Tests that run side by side cannot use `scratch`, which needs to know the current one. */
const parent = scratch(afterAll);

export const newFolder = () => mkdtempSync(join(parent, 'case-'));

/** Runs `fencepost run --json`. Anything but JSON on its standard output fails the test. */
export async function runCli(...args) {
  const out = newFolder();
  const options = { timeout: 110_000, killSignal: 'SIGKILL' };
  const { exitCode, stdout, stderr } = await fencepost(
    ['run', '--seed', '1', ...args, '--json', '--out', out],
    options,
  );
  return { exitCode, runs: jsonLines(stdout), stderr, latest: join(out, 'latest') };
}
