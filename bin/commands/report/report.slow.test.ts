import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../../testing/cli.ts';

const suite =
  'run --seed 1 --duration 3 --clients 3 --set think=100 --nemesis partition --set reads=serializable --json'.split(
    ' ',
  );

const cells = ({ stdout }) =>
  jsonLines(stdout)
    .map((result) => JSON.stringify({ ...result, dir: undefined }))
    .sort();

test('three shards, merged, give the cells and the verdict of the unsplit suite; two are inconclusive', async () => {
  const cwd = scratch();
  const whole = await fencepost(suite, { cwd });
  for (const n of [1, 2, 3]) await fencepost([...suite, '--shard', `${n}/3`, '--out', `shards/${n}`], { cwd });
  // An uploaded link arrives as a copy.
  const [folder] = readdirSync(join(cwd, 'shards/1'));
  cpSync(join(cwd, 'shards/1', folder), join(cwd, 'shards/copy'), { recursive: true });

  const merged = await fencepost(['report', 'shards', '--json'], { cwd });
  expect(cells(whole)).toHaveLength(9);
  expect(cells(merged)).toEqual(cells(whole));
  expect([merged.exitCode, whole.exitCode]).toEqual([1, 1]);

  // The only violation is in the third shard.
  const partial = await fencepost(['report', 'shards/1', 'shards/2'], { cwd });
  expect(partial.exitCode).toBe(3);
  expect(partial.stdout).toContain('shard 3/3 is missing');
  expect(readFileSync(join(cwd, 'fencepost-runs/latest/junit.xml'), 'utf8')).toContain('shard 3/3 is missing');
});

test('a run that never ended, or that was lost from its suite, keeps the whole from passing', async () => {
  const cwd = scratch();
  await fencepost('run --workload cas --duration 1 --nemesis none --runs 3 --out saved'.split(' '), { cwd });
  const file = join(cwd, 'saved/latest/cas-1/run.json');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), verdict: undefined }));
  rmSync(join(cwd, 'saved/latest/cas-2'), { recursive: true });
  const { exitCode, stdout } = await fencepost(['report', 'saved'], { cwd });
  expect(exitCode).toBe(3);
  expect(stdout).toMatch(/the run never ended\n.*cas-1[^]*has lost cas-2/);
});

test.each([
  [undefined, 'holds no run'],
  ['{"format": 3}', 'it has the format 3'],
  ['{"format": 1}', 'did not write it'],
  ['{"form', 'cannot open'],
])('a folder whose run.json is %s is refused', async (content, words) => {
  const cwd = scratch();
  if (content) writeFileSync(join(cwd, 'run.json'), content);
  const { exitCode, stderr } = await fencepost(['report', '.'], { cwd });
  expect(exitCode).toBe(2);
  expect(stderr).toContain(words);
});

const staleReads = 'run --workload cas --nemesis partition --set reads=serializable --duration 4 --seed 1'.split(' ');

test('a violation is found however deep its suite lies, and through the link that the report then takes over', async () => {
  const cwd = scratch();
  const out = 'artifacts/a/b/c';
  await fencepost([...staleReads, '--shard', '1/1', '--out', out], { cwd });
  expect((await fencepost(['report', 'artifacts'], { cwd })).exitCode).toBe(1);
  expect((await fencepost(['report', `${out}/latest`, '--out', out], { cwd })).exitCode).toBe(1);
});

test('accepting the violation at which a suite stopped does not pass the seeds that it never tried', async () => {
  const cwd = scratch();
  await fencepost([...staleReads, '--runs', '50', '--out', 'saved', '--write-expect', 'known.yaml'], { cwd });
  const { exitCode, stdout } = await fencepost(['report', 'saved', '--expect', 'known.yaml'], { cwd });
  expect(exitCode).toBe(3);
  expect(stdout).toContain('stopped before its last seed');
});

test('--require is exit 3 for a guarantee that was not tested, and exit 2 for a name that the runs do not have', async () => {
  const cwd = scratch();
  await fencepost('run --workload ownership --nemesis none --duration 3 --seed 1 --out saved'.split(' '), { cwd });
  const reports = ['exclusive-grants', 'exclusive-grants, recovers', 'linearizable'].map((names) =>
    fencepost(['report', 'saved', '--require', names], { cwd }),
  );
  expect(await Promise.all(reports)).toMatchObject([
    { exitCode: 0 },
    { exitCode: 3, stdout: expect.stringContaining('recovers is required, but was not tested') },
    { exitCode: 2, stderr: expect.stringContaining('no guarantee "linearizable"') },
  ]);
});

test('--compare exits with 1 only in the direction in which a violation came, and takes a shrunk run as it was at first', async () => {
  const cwd = scratch();
  const sound = 'run --workload cas --nemesis partition --seed 1 --duration 3 --clients 3 --set think=100'.split(' ');
  await Promise.all([
    fencepost([...sound, '--out', 'sound'], { cwd }),
    fencepost([...sound, '--set', 'reads=serializable', '--out', 'stale'], { cwd }),
  ]);
  const compared = (...args) => fencepost(['report', ...args, '--compare'], { cwd });
  const [worse, better, alone] = await Promise.all([
    compared('sound', 'stale'),
    compared('stale', 'sound', '--json'),
    compared('sound'),
  ]);
  expect(worse).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/worse +cas +linearizable.* came/) });
  expect([better.exitCode, jsonLines(better.stdout)[0].rows[0].note]).toEqual([0, 'went']);
  expect(readFileSync(join(cwd, jsonLines(better.stdout)[0].report), 'utf8')).not.toContain('Shrunk from');
  expect(alone).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('takes two folders') });
});
