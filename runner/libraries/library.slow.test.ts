import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { program, scratch } from '../../testing/cli.ts';

/** Runs with an empty cache, and with no program on the PATH but these shell scripts. */
async function runWith(programs, flags) {
  const cwd = scratch();
  const [bin, cache] = [join(cwd, 'bin'), join(cwd, 'cache/libraries')];
  mkdirSync(bin);
  for (const [name, script] of Object.entries(programs)) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${String(script)}`, { mode: 0o755 });
  }
  const env = { PATH: bin, FENCEPOST_CACHE: 'cache' };
  const { exitCode, stderr } = await execa(process.execPath, [program, 'run', ...flags.split(' ')], {
    cwd,
    env,
    reject: false,
  });
  return { exitCode, stderr, cached: existsSync(cache) ? readdirSync(cache) : [] };
}

test.each([
  ['--library ../etc', {}, 'there is no library "../etc"; choose one of '],
  ['--library redis-semaphore --adapter a.ts', {}, 'brings its own adapter'],
  ['--library redis-semaphore', {}, 'needs the program npm'],
  ['--library redis-semaphore', { npm: ': > half-done; echo "no such release" >&2; exit 1' }, '\n  no such release'],
])('%s is exit 2 with the cause, and leaves nothing in the cache', async (flags, programs, cause) => {
  expect(await runWith(programs, flags)).toEqual({ exitCode: 2, stderr: expect.stringContaining(cause), cached: [] });
});
