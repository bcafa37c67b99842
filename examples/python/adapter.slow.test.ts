import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { missingPrograms } from '../../adapters/programs.ts';
import { scratch } from '../../testing/cli.ts';
import { needs } from '../../testing/needs.ts';
import { gate, withStatus } from '../testing/gate.ts';

beforeEach(needs('python3', (await missingPrograms({ python3: 'python3' })).length === 0));

test('the Python adapter passes the suite, also while its processes are stopped', async () => {
  const adapter = ['--adapter-command', 'python3 adapter.py', '--set', `file=${join(scratch(), 'store.db')}`];
  const { exitCode, runs, output } = await gate([...adapter, '--clients', '3', '--duration', '3'], {
    cwd: import.meta.dirname,
  });
  expect(exitCode, output).toBe(0);
  expect(withStatus('held', runs['contract none'])).toHaveLength(11);
  expect(runs['cas client-pause']).toMatchObject({ verdict: 'pass', faults: 1 });
  expect(runs['ownership client-pause']).toMatchObject({ verdict: 'pass', faults: 1 });
});
