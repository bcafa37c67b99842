import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { run } from '../index.ts';
import { scratch } from '../testing/cli.ts';
import { project, tool } from './project.ts';

// A user's shell has none of the variables that vitest sets for this test.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('VITEST')));
const shell = (cwd) => execa({ cwd, env, extendEnv: false, reject: false, all: true });

test('a strictly typed program that uses every export compiles, and its assertions hold', async () => {
  const cwd = project();
  const sources = fileURLToPath(new URL('program', import.meta.url));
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

test('an adapter may clone its context, and have a method of its own that is named campaign', async () => {
  const values = new Map();
  function adapter(context) {
    structuredClone(context);
    return {
      get: async (key) => values.get(key) ?? null,
      tryAcquire: async (key, expected, next) => (values.get(key) ?? null) === expected && !!values.set(key, next),
      campaign: () => expect.unreachable(),
    };
  }
  const { gate } = await run({ adapter, workload: 'cas', nemesis: [], duration: 0.5, clients: 2, out: scratch() });
  expect(gate).toBe('pass');
});
