import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaNode } from 'execa';
import { expect, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../testing/cli.ts';
import { gate } from '../testing/gate.ts';

const adapter = join(import.meta.dirname, 'election.ts');
const flags = ['--backend', 'memory', '--adapter', adapter, '--workload', 'election', '--seed', '1'];
const faults = ['--nemesis', 'slow-reply,client-crash', '--duration', '8'];
const historyOf = ({ dir }) => readFileSync(join(dir, 'history.jsonl'), 'utf8');

test('the planted bug is found, repeated by one episode, and replayed exactly', async () => {
  const { exitCode, runs, output } = await gate([...flags, ...faults]);
  expect(exitCode, output).toBe(1);
  const [found] = Object.values(runs);
  const { scenario } = found.violations.find(({ anomaly }) => anomaly === 'late-grant');

  const alone = (await gate([...flags, '--scenario', scenario])).runs['election slow-reply'];
  expect(alone.faults).toBe(1);
  expect(alone.violations).toContainEqual(expect.objectContaining({ guarantee: 'one-leader', anomaly: 'late-grant' }));

  const { stdout } = await fencepost(['replay', found.dir, '--json', '--out', scratch()]);
  expect(historyOf(jsonLines(stdout)[0])).toBe(historyOf(found));
});

test('the demo tells the story of the bug, and then passes the fix', async () => {
  const { exitCode, all } = await execaNode(join(import.meta.dirname, 'demo.mjs'), {
    cwd: scratch(),
    all: true,
    reject: false,
    nodeOptions: [],
  });
  expect(exitCode, all).toBe(0);
  expect(all).toMatch(/one-leader: two leaders held[^]*Likely cause[^]*pass +election fixed=yes[^]*one-leader +held/);
});
