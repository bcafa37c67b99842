import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { libraryNames, readLibrary } from '../../../runner/libraries/manifest.ts';
import { fencepost, program as builtProgram, scratch } from '../../../testing/cli.ts';
import { program } from '../../program.ts';
import { starterNamed } from './starters.ts';

test('it writes the adapter, the bridge and the script, and prints the command', async () => {
  const cwd = scratch();
  const { exitCode, stdout } = await fencepost(['init', 'python'], { cwd });
  expect(exitCode).toBe(0);
  expect(readdirSync(join(cwd, 'fencepost-python'))).toEqual(['adapter.py', 'fencepost_bridge.py', 'run.sh']);
  expect(stdout).toContain("run --adapter-command 'python3 fencepost-python/adapter.py' --workload election");
});

test('if one of its files exists, it writes none', async () => {
  const cwd = scratch();
  const folder = join(cwd, 'fencepost-go');
  mkdirSync(folder);
  writeFileSync(join(folder, 'go.mod'), 'mine');
  const { exitCode, stderr } = await fencepost(['init', 'go'], { cwd });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('fencepost-go/go.mod already exists')]);
  expect([readdirSync(folder), readFileSync(join(folder, 'go.mod'), 'utf8')]).toEqual([['go.mod'], 'mine']);
});

test.each([[[]], [['mine.txt']]])('if a write fails, it leaves only what was there: %j', async (before) => {
  const cwd = scratch();
  for (const name of before) {
    mkdirSync(join(cwd, 'fencepost-go'));
    writeFileSync(join(cwd, 'fencepost-go', name), '');
  }
  const there = readdirSync(cwd, { recursive: true });
  // As on a disk that fills up: the adapter is within this limit of a file's size, and the bridge is not.
  const args = ['-c', 'ulimit -f 6; exec "$@"', 'sh', process.execPath, builtProgram, 'init', 'go'];
  const { exitCode, stderr } = await execa('sh', args, { cwd, reject: false });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('so nothing was written')]);
  expect(readdirSync(cwd, { recursive: true })).toEqual(there);
});

test('an unknown language is refused, with the choices', async () => {
  const cwd = scratch();
  const { exitCode, stderr } = await fencepost(['init', 'cobol'], { cwd });
  expect([exitCode, stderr, readdirSync(cwd)]).toEqual([2, expect.stringContaining('node, python, go, java'), []]);
});

test("a library's starter asks for the chosen version, and runs on the library's store", async () => {
  const cwd = scratch();
  const { exitCode, stdout } = await fencepost(['init', 'redis-semaphore@5.3.1'], { cwd });
  expect(exitCode).toBe(0);
  const { dependencies } = JSON.parse(readFileSync(join(cwd, 'fencepost-redis-semaphore/package.json'), 'utf8'));
  expect(dependencies['redis-semaphore']).toBe('5.3.1');
  expect(stdout).toMatch(/npm install .* run --backend redis .*--adapter fencepost-redis-semaphore\/adapter.ts/);
});

test.each(libraryNames())('the flags of the starter %s are ones that run takes', async (name) => {
  const { flags } = await starterNamed(name);
  const run = program.commands.find((command) => command.name() === 'run');
  expect(run.parseOptions([...flags])).toEqual({ operands: [], unknown: [] });
  expect(run.opts().backend).toBe((await readLibrary(name)).run.backend);
});
