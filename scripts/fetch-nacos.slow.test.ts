import { readdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { nacos2 } from '../adapters/nacos/testing/builds.ts';
import { scratch } from '../testing/cli.ts';

const fetchNacos = (...args) =>
  execa(fileURLToPath(new URL('fetch-nacos.sh', import.meta.url)), args, { reject: false });

test('a build that is already there is only named', async (context) => {
  nacos2.needed(context);
  expect(await fetchNacos('2')).toMatchObject({ exitCode: 0, stdout: nacos2.home, stderr: '' });
});

test('an unknown line gets the usage', async () => {
  expect(await fetchNacos('1')).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringMatching(/^usage/) });
});

test('a folder with other files in it is left alone', async () => {
  const folder = scratch();
  writeFileSync(`${folder}/target`, 'precious');
  expect(await fetchNacos('2', folder)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(folder) });
  expect(readdirSync(folder)).toEqual(['target']);
});
