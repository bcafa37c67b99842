import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { program, scratch } from '../../testing/cli.ts';
import { libraryNames, releaseNamed } from './manifest.ts';
import { projectOf } from './project.ts';

test.each(libraryNames())('%s makes a project that names its version, for older releases too', async (name) => {
  const { version, older } = (await releaseNamed(name)).library;
  const oldest = older.flatMap(({ lacks }, nth) => (lacks ? [] : (older[nth - 1]?.below ?? '0.0.7')));
  for (const asked of [version, ...oldest]) {
    const [adapter, ...rest] = Object.values(projectOf(await releaseNamed(`${name}@${asked}`)));
    expect(adapter).toMatch(/campaign/i);
    expect(rest.join('\n')).toContain(asked);
  }
});

test.each([
  '',
  'latest',
  '5',
  '5.x',
  '5.8.x',
  '^5.0.0',
  '5.8.0; touch x',
  '$(id)',
  '1</version>',
  '../1',
  '--registry=x',
  '1\n2',
  '1@2',
])('the version %j is refused', async (version) => {
  await expect(releaseNamed(`redis-semaphore@${version}`)).rejects.toThrow('is not a version of redis-semaphore');
});

test.each([
  ['4.44.0', '4.48.0'],
  ['5.10.2', '5.14.0'],
])('shedlock %s is refused, so that it is not blamed for a call that it lacks', async (version, able) => {
  await expect(releaseNamed(`shedlock@${version}`)).rejects.toThrow(`extend a lock on Redis; ${able} has that`);
  expect(await releaseNamed(`shedlock@${able}`)).toMatchObject({ version: able });
});

test('a version may start with v, as Go writes it', async () => {
  expect(await releaseNamed('redis-semaphore@v5.3.0')).toMatchObject({ version: '5.3.0' });
});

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
