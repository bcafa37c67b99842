import { expect, test, vi } from 'vitest';
import { libraryNames, readLibrary, releaseNamed } from './manifest.ts';
import { projectOf } from './project.ts';
import { rejectOldServer } from './server.ts';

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

test('a server that lacks the lock is closed and refused, and one of an unknown version is tried', async () => {
  const [nacos, close] = [await readLibrary('nacos'), vi.fn()];
  for (const server of ['Nacos 3.0.0', 'Nacos 10.1', 'Nacos']) await rejectOldServer(nacos, { server, close });
  await expect(rejectOldServer(nacos, { server: 'Nacos 2.5.0', close })).rejects.toThrow('3 or later, not Nacos 2.5.0');
  expect(close).toHaveBeenCalledOnce();
});
