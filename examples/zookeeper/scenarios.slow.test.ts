import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gate } from '../testing/gate.ts';

// On ZooKeeper the loss depends on a race between two threads of a server, so no test expects it.
test('a sound store survives the faults of lagging-follower.yaml', async () => {
  const { exitCode, runs, output } = await gate([
    '--seed',
    '1',
    '--scenario',
    join(import.meta.dirname, 'lagging-follower.yaml'),
  ]);
  expect(exitCode, output).toBe(0);
  expect(Object.values(runs)).toMatchObject([{ verdict: 'pass', faults: 3 }]);
});
