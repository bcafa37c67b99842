// What keeps `fencepost run` from exiting with 0 when it proved nothing.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../../testing/cli.ts';

const run = (flags, options = {}) => fencepost(['run', ...flags.split(' ')], { cwd: scratch(), ...options });

const mapAdapter = `const map = new Map();
export default () => ({
  get: async (key) => map.get(key) ?? null,
  tryAcquire: async (key, old, next) => (map.get(key) ?? null) === old && !!map.set(key, next),
});`;

/** Starts a long run in real time, and waits until it has written some of its history. */
async function longRun() {
  const cwd = scratch();
  writeFileSync(join(cwd, 'map.mjs'), mapAdapter);
  const child = run('--adapter map.mjs --workload cas --nemesis none --duration 2000 --clients 2 --seed 1', { cwd });
  const history = join(cwd, 'fencepost-runs/latest/history.jsonl');
  await vi.waitFor(() => expect(statSync(history).size).toBeGreaterThan(5000), { timeout: 60_000 });
  return { cwd, child };
}

test.concurrent.for([
  ['--workload ownership --nemesis none --require exclusive-grants', 0],
  ['--workload ownership --nemesis none --require exclusive-grants,recovers', 3],
  ['--workload ownership --nemesis none --require linearizable', 2],
])('%s exits with %i', async ([flags, exitCode], { onTestFinished }) => {
  const cwd = scratch(onTestFinished);
  expect(await fencepost(`run ${flags} --seed 1 --duration 5`.split(' '), { cwd })).toMatchObject({ exitCode });
});

test('a run that was cancelled passes neither itself, nor check, nor report', async () => {
  const { cwd, child } = await longRun();
  child.kill('SIGTERM');
  expect(await child).toMatchObject({ exitCode: 3, stdout: expect.stringContaining('interrupted') });
  for (const command of ['check', 'report']) {
    expect(await fencepost([command, 'fencepost-runs/latest'], { cwd }), command).toMatchObject({ exitCode: 3 });
  }
});

test('replay takes a run that was killed', async () => {
  const cwd = scratch();
  const { dir } = JSON.parse((await run('--workload cas --duration 2 --nemesis kill --seed 1 --json', { cwd })).stdout);
  const file = join(cwd, dir, 'run.json');
  const { verdict, violations: _v, guarantees: _g, operations: _o, ...setup } = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(file, JSON.stringify(setup));
  const { stdout, exitCode } = await fencepost(['replay', dir, '--json'], { cwd });
  expect({ exitCode, verdict: JSON.parse(stdout).verdict }).toEqual({ exitCode: 0, verdict });
});

test('the Again command repeats the whole request, and runs where it was printed', async () => {
  const cwd = scratch();
  const entry = { workload: 'cas', fault: 'kill', guarantee: 'linearizable', anomaly: 'stale-read', reason: 'known' };
  writeFileSync(join(cwd, 'known ones.yaml'), JSON.stringify({ accept: [entry] }));
  const flags = '--workload cas --nemesis kill --clients 3 --duration 2 --nodes 5 --set keys=2 --require linearizable';
  const first = await fencepost(['run', ...flags.split(' '), '--expect', 'known ones.yaml', '--out', 'mine'], { cwd });
  const specOf = () => JSON.parse(readFileSync(join(cwd, 'mine/latest/run.json'), 'utf8')).spec;
  const spec = specOf();
  const again = await execa('sh', ['-c', /Again +(.*)/.exec(first.stdout)[1]], { cwd, reject: false });
  expect([again.exitCode, readdirSync(join(cwd, 'mine')).length]).toEqual([first.exitCode, 3]);
  expect(specOf()).toEqual({ ...spec, chosen: [...spec.chosen, 'seed'] });
  expect(spec).toMatchObject({ expect: 'known ones.yaml', require: ['linearizable'], store: { nodes: 5 } });
});

test('an entry for a fault accepts no stale read from before it, and a draft accepts both', async () => {
  const cwd = scratch();
  const entry = '{workload: cas, fault: partition, guarantee: linearizable, reason: known}';
  writeFileSync(join(cwd, 'known.yaml'), `accept: [${entry}]`);
  const flags = '--workload cas --set store=cached-reads --nemesis partition --clients 3 --duration 3 --seed 1';
  const first = await run(`${flags} --expect known.yaml --write-expect`, { cwd });
  expect(first).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/before\s+any\s+fault/) });
  expect(readFileSync(join(cwd, 'known.yaml'), 'utf8')).toContain('fault: none');
  const again = await fencepost(['report', 'fencepost-runs/latest', '--expect', 'known.yaml'], { cwd });
  expect(again.exitCode).toBe(0);
});

test('--write-expect tries seeds until they add nothing, unless --seed or --runs fixes them', async () => {
  const cwd = scratch();
  const flags = '--workload ownership --nemesis client-pause --set tokens=off --duration 6 --json';
  const drafted = jsonLines((await run(`${flags} --write-expect known.yaml`, { cwd })).stdout);
  expect(drafted.length).toBeGreaterThan(10);
  expect(await run(`${flags} --expect known.yaml --runs 10`, { cwd })).toMatchObject({ exitCode: 0 });
  expect(jsonLines((await run(`${flags} --write-expect --seed 1`)).stdout)).toHaveLength(1);
});

test('of many passes, only the first hundred stay on the disk', async () => {
  const cwd = scratch();
  const flags = '--workload cas --nemesis none --duration 0.1 --clients 2 --runs 104 --seed 1 --json';
  const { stdout, exitCode } = await run(flags, { cwd });
  const kept = jsonLines(stdout).filter(({ dir }) => existsSync(join(cwd, dir)));
  expect([exitCode, jsonLines(stdout).length, kept.length]).toEqual([0, 104, 100]);
});

test('an accepted violation is kept though its fault missed, and counts once it is no longer accepted', async () => {
  const cwd = scratch();
  const accepted = { workload: 'cas', fault: 'none', guarantee: 'linearizable', reason: 'Reads are cached.' };
  const missing = { workload: 'cas', duration: '2s', faults: [{ fault: 'lost-reply', after: '1s', hold: '0.001ms' }] };
  const files = { 'known.yaml': { accept: [accepted] }, 'strict.yaml': { accept: [] }, 'missing.yaml': missing };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), JSON.stringify(content));

  const flags = '--scenario missing.yaml --set store=cached-reads --clients 2 --expect known.yaml --seed 1 --json';
  const { exitCode, stdout, stderr } = await run(flags, { cwd });
  expect(exitCode, stderr).toBe(3);
  expect(JSON.parse(stdout)).toMatchObject({ verdict: 'violation', reasons: ['the fault lost-reply never landed'] });
  expect(stderr).not.toContain('attempt');
  const report = ['report', 'fencepost-runs/latest', '--expect', 'strict.yaml'];
  expect(await fencepost(report, { cwd })).toMatchObject({ exitCode: 1 });
});
