import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { fencepost, scratch } from '../../../testing/cli.ts';
import { loadRequest, unobserved } from '../../../runner/testing/runs.ts';

/** Has every character that a URL gives a meaning to. */
export const password = 'Zq7/hush#@,?:x';

const savedFiles = (out) =>
  readdirSync(out, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

/** A report's packed texts could hide the password, and its base64 or its columns of numbers spell a part by chance. */
const unpacked = (text) =>
  text.replace(/<script type="application\/gzip" id="([^"]*)">([\w+/=]*)/g, (_, id, packed) =>
    id.startsWith('columns') ? '' : gunzipSync(Buffer.from(packed, 'base64')).toString(),
  );

/** Runs the command, and makes sure that the password is in nothing that it printed or saved. */
export async function runDiscreetly(args, { env, meanwhile = async () => {} } = {}) {
  const out = scratch();
  const child = fencepost(['run', '--seed', '1', ...args, '--clients', '4', '--out', out], { env });
  await meanwhile(child);
  const { stdout, stderr, exitCode } = await child;
  const texts = [stdout, stderr, ...savedFiles(out).map((file) => unpacked(readFileSync(file, 'utf8')))];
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
