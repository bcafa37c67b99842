import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { backendFile } from '../adapters/file/schema.ts';
import { shippedBackends } from '../adapters/file/shipped.ts';
import { optionVariables } from '../adapters/file/variables.ts';
import { resolveBackend } from '../runner/spec/resolve/backend.ts';
import { scratch } from '../testing/cli.ts';

function saved(text) {
  const path = join(scratch(), 'store.yaml');
  writeFileSync(path, text);
  return path;
}

const sound = 'name: mine\nports: [1]\nstart: serve\n';

test.for([
  ['', ':1: a backend file needs the fields name, ports and start'],
  ['name: mine\nports: [1]\n', ':1: start: it is missing'],
  [`${sound}raedy: x`, ':4: there is no field "raedy" here'],
  [`${sound}ready: [a, b]`, ':4: ready: it must be a shell command'],
  [`${sound}ready: ''`, ':4: ready: it must be a shell command'],
  [`${sound}nodes: [3, 0]`, ':4: nodes: it must be a whole number from 1 to 9'],
  [`${sound}timing:\n  ttl-ms: 2s`, ':5: ttl-ms: it must be a whole number from 100'],
  [`${sound}timing: { ttl: 2000 }`, ':4: there is no field "ttl" here'],
  [`${sound}survives:\n  - kill\n  - fire`, ':6: survives: it may list only partition'],
  [`${sound}options:\n  mode: { default: c, values: [a, b] }`, ':5: default: it must be one of the values'],
  [`${sound}start: again`, ':4: Map keys must be unique'],
  ['name: ../up\nports: [1]\nstart: serve', ':1: name: it must be one word'],
  ['name: mine\nports: [80, 80]\nstart: serve', ':2: ports: it lists a number twice'],
])('%j is refused with its line', async ([text, message]) => {
  await expect(resolveBackend(saved(text), {})).rejects.toThrow(`store.yaml${message}`);
});

test('an option that needs another is idle while that one has its default', async () => {
  const { backend } = await resolveBackend('postgres', {});
  const idle = (settings) => backend.idleOptions(backend.options.parse(settings), { external: false });
  expect([idle({}), idle({ pgbouncer: 'session' })]).toEqual([['pool-size'], []]);
});

test('a lone number stands for a list of one', async () => {
  const { file } = await resolveBackend(saved('name: mine\nnodes: 3\nports: 2181\nstart: serve'), {});
  expect(file).toMatchObject({ nodes: [3], ports: [2181] });
});

test.for(shippedBackends)('what %s says can be saved and read again', async (name) => {
  const { file } = await resolveBackend(name, {});
  expect(file.name).toBe(name);
  expect(backendFile.parse(JSON.parse(JSON.stringify(file)))).toEqual(file);
});

test('--set must name one of the declared values', async () => {
  const { options } = (await resolveBackend('postgres', {})).backend;
  expect(options.safeParse({ pgbouncer: 'yes' }).error.message).toContain('one of off, session');
});

test("an option is a variable in both spellings, but never one of the shell's or the node's", () => {
  expect(optionVariables({ 'pool-size': 2, path: '/x', NODE_ID: '7', LD_PRELOAD: 'x' })).toEqual({
    pool_size: '2',
    POOL_SIZE: '2',
    path: '/x',
  });
});
