import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { zookeeperRelease } from '../testing/zookeeper.ts';

const fetchZooKeeper = (...args) =>
  execa(fileURLToPath(new URL('fetch-zookeeper.sh', import.meta.url)), args, { reject: false });

test('a release that is already there is only named', async (context) => {
  const { needed, version, home } = zookeeperRelease;
  needed(context);
  expect(await fetchZooKeeper(version)).toMatchObject({ exitCode: 0, stdout: home, stderr: '' });
});

test.each(['', '3.9', '../3.9.6'])('the version %j gets the usage', async (version) => {
  expect(await fetchZooKeeper(version)).toMatchObject({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringMatching(/^usage/),
  });
});
