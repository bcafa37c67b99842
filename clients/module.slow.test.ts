import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newFolder, runCli } from './testing/run-cli.ts';

const factory = (refusal) => `async () => ({ get() { throw ${refusal} }, put() {} })`;
const imported = "import { NotApplied } from 'fencepost';";
const own = "Object.assign(new Error('refused'), { name: 'NotApplied' })";

test.concurrent.for([
  [
    'my store.ts',
    `\ufeff${imported}\r\nenum Why { No = 'refused' }\r\nexport default ${factory('new NotApplied(Why.No as string)')}`,
  ],
  ['store.js', `${imported} await 0; export default ${factory("new NotApplied('refused')")}`],
  ['store.mjs', `${imported} export default ${factory("new NotApplied('refused')")}`],
  ['store.cjs', `module.exports = ${factory(own)}`],
])('%s loads from a folder where nothing is installed, and its NotApplied is a fail', async ([name, source]) => {
  const file = join(newFolder(), name);
  writeFileSync(file, source);
  const cell = ['--workload', 'contract', '--clients', '1'];
  const { latest, stderr } = await runCli('--adapter', file, ...cell);
  expect(stderr).toBe('');
  expect(readFileSync(join(latest, 'history.jsonl'), 'utf8')).toMatch(/"type":"fail".*"error":"refused"/);
});

test('a module that never finishes loading for the simulation cannot run', async () => {
  const file = join(newFolder(), 'elector.mjs');
  writeFileSync(file, 'await new Promise(() => {}); export default () => ({});');
  const flags = ['--backend', 'memory', '--workload', 'election', '--set', 'startup-ms=3000'];
  const { exitCode, stderr } = await runCli('--adapter', file, ...flags);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('its module did not load within 3 s')]);
});
