import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { savedTexts } from '../../../secrets/testing/saved-texts.ts';
import { fencepost, scratch } from '../../../testing/cli.ts';
import { loadRequest, unobserved } from '../../../runner/testing/runs.ts';

/** Has every character that a URL gives a meaning to. */
export const password = 'Zq7/hush#@,?:x';

/** Runs the command, and makes sure that the password is in nothing that it printed or saved. */
export async function runDiscreetly(args, { env, meanwhile = async () => {} } = {}) {
  const out = scratch();
  const child = fencepost(['run', '--seed', '1', ...args, '--clients', '4', '--out', out], { env });
  await meanwhile(child);
  const { stdout, stderr, exitCode } = await child;
  const texts = [stdout, stderr, ...savedTexts(out)];
  expect(texts.filter((text) => /Zq7|PRIVATE KEY/.test(text))).toEqual([]);
  return { stdout, stderr, exitCode, record: () => JSON.parse(readFileSync(join(out, 'latest/run.json'), 'utf8')) };
}

/** The message with which a request is turned down. */
export async function refusal(overrides) {
  try {
    await (await (await loadRequest(overrides)).open(unobserved, 1)).close();
  } catch (error) {
    expect(error.message).not.toContain('Zq7');
    return error.message;
  }
  return 'it was accepted';
}
