import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scratch } from './testing/cli.ts';

const checkout = import.meta.dirname;
const tool = (name) => join(checkout, 'node_modules/.bin', name);

/** A user's project with the built package installed. It lasts until the current test ends. */
function project() {
  const folder = scratch();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(checkout, join(folder, 'node_modules/fencepost'));
  symlinkSync(join(checkout, 'node_modules/vitest'), join(folder, 'node_modules/vitest'));
  writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
  return folder;
}

// A user's shell has none of the variables that vitest sets for this test.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('VITEST')));
const shell = (cwd) => execa({ cwd, env, extendEnv: false, reject: false, all: true });

test('a strictly typed program that uses what the docs show compiles, and its assertions hold', async () => {
  const cwd = project();
  const sources = join(checkout, 'testing/typed-program');
  const compiled = await shell(cwd)`${tool('tsc')} --project ${sources} --outDir ${cwd}`;
  expect(compiled.exitCode, compiled.all).toBe(0);
  const programs = ['checking.js', 'running.js'].map((program) => shell(cwd)`${process.execPath} ${program}`);
  for (const { exitCode, all } of await Promise.all(programs)) {
    expect(all, 'the library prints nothing').toBe('');
    expect(exitCode).toBe(0);
  }
});

test('testGuarantees passes what held, fails what broke, and skips what is untested or accepted', async () => {
  const cwd = project();
  const tokenless = { workload: 'ownership', nemesis: ['client-pause'], set: { tokens: 'off' }, seed: 1 };
  const entry = { workload: 'ownership', fault: 'client-pause', guarantee: 'fenced-effects', anomaly: 'unfenced-act' };
  writeFileSync(join(cwd, 'known.yaml'), JSON.stringify({ accept: [{ ...entry, reason: 'Known.' }] }));
  writeFileSync(
    join(cwd, 'user.test.js'),
    `import { describe } from 'vitest';
     import { testGuarantees } from 'fencepost/vitest';
     const options = ${JSON.stringify(tokenless)};
     describe('new', () => testGuarantees(options));
     describe('known', () => testGuarantees({ ...options, expect: 'known.yaml' }));`,
  );
  const { stdout } = await shell(cwd)`${tool('vitest')} run --reporter=json`;
  const results = JSON.parse(stdout).testResults[0].assertionResults;
  expect(Object.fromEntries(results.map(({ fullName, status }) => [fullName, status]))).toMatchObject({
    'new fencepost ownership: exclusive-grants': 'passed',
    'new fencepost ownership: rising-tokens': 'skipped',
    'new fencepost ownership: fenced-effects': 'failed',
    'new fencepost ownership: recovers': 'passed',
    'known fencepost ownership: fenced-effects': 'skipped',
  });
});
