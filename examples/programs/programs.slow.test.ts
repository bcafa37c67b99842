import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resolveBackend } from '../../runner/spec/resolve/backend.ts';
import { readProgram } from '../../runner/spec/resolve/program.ts';
import { needsServers } from '../../runner/testing/runs.ts';
import { scratch } from '../../testing/cli.ts';
import { gate, withStatus } from '../testing/gate.ts';

const here = import.meta.dirname;

test.for(readdirSync(here).filter((name) => name.endsWith('.yaml')))('%s is a program file', async (name) => {
  await expect(readProgram(join(here, name))).resolves.toHaveProperty('start');
});

// Without a fault no session expires, so the run need not wait for the leases that the program really has.
test('consul lock passes its lock from copy to copy', async (context) => {
  (await needsServers((await resolveBackend('consul', {})).backend))(context);
  const scenario = join(scratch(), 'calm.yaml');
  writeFileSync(
    scenario,
    '{ workload: election, clients: 2, faults: [], set: { keys: 1, ttl-ms: 2000, takeover-ms: 2000 } }',
  );
  const program = ['--program', join(here, 'consul-lock.yaml')];
  const { runs, output } = await gate(['--backend', 'consul', '--nodes', '1', ...program, '--scenario', scenario]);
  expect(runs['election none']?.verdict, output).toBe('pass');
  expect(withStatus('held', runs['election none'])).toContain('one-leader');
});
