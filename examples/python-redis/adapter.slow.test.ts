import { execa } from 'execa';
import { beforeEach, test } from 'vitest';
import { missingPrograms } from '../../adapters/programs.ts';
import { needs } from '../../testing/needs.ts';
import { expectElectorToPass } from '../testing/elector.ts';

const cwd = import.meta.dirname;

beforeEach(
  needs(
    'python3 and redis-server',
    (await missingPrograms({ python3: 'python3', 'redis-server': 'redis-server' })).length === 0,
  ),
);

test("redis-py's Lock passes through the Python bridge", { timeout: 600_000 }, async () => {
  await execa({ cwd })`cp ../../bridges/fencepost_bridge.py .`;
  await execa({ cwd })`python3 -m pip install --quiet --upgrade --target packages -r requirements.txt`;
  await expectElectorToPass('redis', 'PYTHONPATH=packages python3 adapter.py', cwd);
});
