import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../testing/cli.ts';

/** Saved by the first release. Never write it anew: a later format gets a folder of its own. */
const saved = join(import.meta.dirname, '../testing/format-1');

test.each(['check', 'report', 'replay'])(
  '%s opens a run folder of format 1, and shows its violation',
  async (command) => {
    const { exitCode, stdout } = await fencepost([command, saved, '--json'], { cwd: scratch() });
    expect(exitCode).toBe(1);
    expect(jsonLines(stdout)[0].violations[0]).toMatchObject({ guarantee: 'fenced-effects', anomaly: 'unfenced-act' });
  },
);
