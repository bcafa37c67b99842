import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { scratch } from '../testing/cli.ts';
import { etcd } from './etcd/backend.ts';
import { nacos } from './nacos/backend.ts';
import { installHint } from './programs.ts';
import { redis } from './redis/backend.ts';

afterEach(() => vi.unstubAllEnvs());

/** Leaves only these programs on PATH. Each prints its text. */
function install(programs) {
  const folder = scratch();
  for (const [name, text] of Object.entries(programs)) {
    writeFileSync(join(folder, name), `#!/bin/sh\necho '${String(text)}'\n`, { mode: 0o755 });
  }
  vi.stubEnv('PATH', folder);
}

const recipeOf = (backend, nodes) => backend.recipe(backend.options.parse({}), nodes);
const lacks = async (backend, nodes) => (await recipeOf(backend, nodes).missing()).map(({ what }) => what).join();

const oldRedis = 'Redis server v=6.2.5 sha=00000000:0 malloc=jemalloc-5.1.0 bits=64';

test.for([
  [redis, { 'redis-server': oldRedis }, 'redis-server 7 or later, but it is 6.2.5'],
  [etcd, { etcd: 'etcd Version: 3.3.25' }, 'etcd 3.4 or later, but it is 3.3.25'],
  [nacos, { java: 'openjdk version "1.8.0_372"' }, 'java 11 or later, but it is 8'],
])('a release that is too old is named (%#)', async ([backend, programs, message]) => {
  install(programs);
  expect(await lacks(backend, 3)).toContain(message);
});

test.for([
  [redis, 1, { 'redis-server': oldRedis }],
  [redis, 3, { 'redis-server': 'Redis server v=10.0.0' }],
  [etcd, 3, { etcd: 'etcd Version: 3.4.0' }],
  [etcd, 3, { etcd: 'a wrapper that says nothing of its version' }],
])('a release that works is accepted (%#)', async ([backend, nodes, programs]) => {
  install(programs);
  expect(await lacks(backend, nodes)).toBe('');
});

test.for([{}, { 'redis-server': oldRedis }])(
  'Valkey takes the place of a Redis that will not do (%#)',
  async (others) => {
    install({ ...others, 'valkey-server': 'Valkey server v=9.0.3' });
    const node = { name: 'n1', host: '10.0.0.1' };
    expect(await lacks(redis, 3)).toBe('');
    expect(recipeOf(redis, 3).servers(node, [node], '/data')).toMatchObject([
      { command: 'valkey-server' },
      { command: 'valkey-server' },
    ]);
  },
);

test("a hint names this machine's package managers, or else all that have the package", () => {
  install({ dnf: '', micromamba: '' });
  expect(installHint({ apt: 'a', dnf: 'b', conda: 'c' })).toBe(
    'sudo dnf install b, or micromamba install -c conda-forge c',
  );
  expect(installHint({ apt: 'a', pacman: 'd' })).toBe('sudo apt-get install a, or sudo pacman -S d');
});
