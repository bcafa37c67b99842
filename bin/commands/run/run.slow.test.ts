import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../../testing/cli.ts';

async function run(flags, cwd = scratch()) {
  const { exitCode, stdout, stderr } = await fencepost(['run', ...flags.split(' ')], { cwd });
  const results = flags.includes('--json') ? jsonLines(stdout) : [];
  const file = (name, at = 0) => readFileSync(join(cwd, results[at].dir, name), 'utf8');
  return { exitCode, stdout, stderr, results, file, cwd };
}

test('the suite on memory prints guarantees against faults, and the path of a report', async () => {
  const { exitCode, stdout, cwd } = await run('--seed 1 --duration 6 --set think=100');
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/none +partition +pause +kill +client-pause +client-cut +lost-reply/);
  expect(stdout).toMatch(/linearizable( +held){7}/);
  expect(existsSync(join(cwd, /Report +(\S+)/.exec(stdout)[1]))).toBe(true);
});

test('a run saves its folder, and check finds the same in it', async () => {
  const { exitCode, results, file, cwd } = await run('--workload ownership --seed 3 --json');
  const [{ dir, operations, faults }] = results;
  expect(exitCode).toBe(0);
  expect(results).toMatchObject([
    { backend: 'memory', workload: 'ownership', seed: 3, verdict: 'pass', violations: [] },
  ]);
  expect(readdirSync(join(cwd, dir))).toEqual(expect.arrayContaining(['junit.xml', 'report.html', 'run.json']));
  expect(realpathSync(join(cwd, 'fencepost-runs/latest'))).toBe(realpathSync(join(cwd, dir)));

  const events = jsonLines(file('history.jsonl'));
  expect(events.filter(({ type }) => type === 'ok')).toHaveLength(operations.ok);
  expect(events.filter(({ f, value }) => f === 'stop' && value.landed)).toHaveLength(faults);
  expect(file('history.jsonl')).not.toContain('fencepost/');
  expect(await fencepost(['check', join(dir, 'history.jsonl')], { cwd })).toMatchObject({ exitCode: 0 });
});

test('one seed gives one history in any process, and never overwrites a run', async () => {
  const cwd = scratch();
  const flags = '--workload cas --duration 5 --json --seed';
  const [a, b, c] = await Promise.all([7, 7, 8].map((seed) => run(`${flags} ${seed}`, cwd)));
  expect(a.file('history.jsonl')).toBe(b.file('history.jsonl'));
  expect(a.file('history.jsonl')).not.toBe(c.file('history.jsonl'));
  expect(new Set([a, b, c].map(({ results }) => results[0].dir)).size).toBe(3);
});

test('a requested fault that never lands is tried twice more, visibly, and is inconclusive', async () => {
  const flags = '--workload cas --nemesis lost-reply --duration 0.0001 --seed 1 --json';
  const { exitCode, results, stderr, file } = await run(flags);
  expect(exitCode).toBe(3);
  expect(results).toMatchObject([
    { verdict: 'inconclusive', faults: 0, reasons: ['the fault lost-reply never landed'] },
  ]);
  expect(stderr).toMatch(/attempt 2 of 3[^]*attempt 3 of 3/);
  expect(file('attempt-1/history.jsonl')).toContain('"landed":false');
});

test('a fault that was aimed at an idle client lands on another in the next attempt', async () => {
  const flags = '--workload ownership --clients 2 --nemesis lost-reply --duration 2 --runs 10 --seed 1 --json';
  const { exitCode, stderr } = await run(flags);
  expect(stderr).toContain('attempt 2 of 3');
  expect(exitCode).toBe(0);
});

test('--runs tries one seed after another, and stops at the first violation', async () => {
  const sound = await run('--workload cas --duration 1 --runs 3 --seed 5 --json');
  expect(sound.results.map(({ seed }) => seed)).toEqual([5, 6, 7]);
  const stale = await run(
    '--workload cas --set reads=serializable --nemesis partition --duration 4 --runs 9 --seed 1 --json',
  );
  expect(stale).toMatchObject({ exitCode: 1, results: [{ verdict: 'violation' }] });
  expect(stale.results[0].violations[0]).toMatchObject({ guarantee: 'linearizable', explanation: expect.any(String) });
});

test.each([
  ['--bakend etcd', 'unknown option'],
  ['--backend mongo', 'there is no backend "mongo"; choose memory, etcd'],
  ['--workload lock', 'there is no workload "lock"'],
  ['--nemesis flood', 'there is no fault "flood"'],
  ['--nemesis none,kill', '"none" alone'],
  ['--nodes 1 --nemesis partition', 'use --nodes 3'],
  ['--nodes 2', '--nodes 1, 3 or 5'],
  ['--workload cas --clients 200 --duration 3600', 'a --duration of at most 192'],
  ['--backend zookeeper', 'add --adapter'],
  ['--duration 10s', 'without a unit'],
  ['--clients 0', 'from 1 to 200'],
  ['--seed -1', 'whole number'],
  ['--shard 4/3', 'from 1 to N'],
  ['--workload cas --shard 1/2', 'use fewer'],
  ['--set reads', 'KEY=VALUE'],
  ['--set raeds=serializable', '--set raeds means nothing'],
  ['--set reads=stale', '"linearizable"|"serializable"'],
  ['--workload cas --bug none', 'has no bug "none"'],
  ['--workload contract --nemesis kill', 'runs without faults'],
  ['--backend redis --nodes 1 --set wait=1', 'needs replicas'],
  ['--out /proc/runs/today', 'choose a writable folder'],
  ['--expect absent.yaml', '--write-expect'],
])('%s is refused in a sentence', async (flags, words) => {
  const { exitCode, stdout, stderr, cwd } = await run(flags);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(stderr).toContain(words);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(readdirSync(cwd)).toEqual([]);
});

test('a file in the place of the folder, or of the link, is left alone', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'taken'), 'mine');
  expect(await run('--out taken', cwd)).toMatchObject({ exitCode: 2 });
  mkdirSync(join(cwd, 'out'));
  writeFileSync(join(cwd, 'out/latest'), 'mine');
  expect(await run('--workload cas --duration 1 --nemesis none --out out', cwd)).toMatchObject({ exitCode: 0 });
  expect(['taken', 'out/latest'].map((name) => readFileSync(join(cwd, name), 'utf8'))).toEqual(['mine', 'mine']);
});

test('list names all there is', async () => {
  const listed = JSON.parse((await fencepost(['list', '--json'])).stdout);
  expect(listed.backends).toEqual(expect.arrayContaining(['memory', 'etcd', 'redis']));
  expect(listed.faults).toContain('lost-reply');
  expect(listed.models).toContain('ownership');
  expect(listed.workloads).toContainEqual({ name: 'cas', guarantees: ['linearizable'], bugs: [] });
  expect((await fencepost(['list'])).stdout).toContain('--set reads=linearizable|serializable');
});

test('--write-expect loses nothing: not a file of another kind, nor the comments of an empty list', async () => {
  const cwd = scratch();
  const flags = '--workload cas --nemesis partition --set reads=serializable --duration 4 --seed 1 --expect known.yaml';
  writeFileSync(join(cwd, 'known.yaml'), '# Ask the storage team first.\naccept:\n');
  writeFileSync(join(cwd, 'ci.yaml'), 'jobs: {}\n');
  expect((await run(`${flags} --write-expect ci.yaml`, cwd)).exitCode).toBe(2);
  expect(readFileSync(join(cwd, 'ci.yaml'), 'utf8')).toBe('jobs: {}\n');
  expect((await run(`${flags} --write-expect`, cwd)).exitCode).toBe(1);
  expect(readFileSync(join(cwd, 'known.yaml'), 'utf8')).toMatch(
    /^# Ask the storage team first.\naccept:\n  - workload: cas/,
  );
});

test('a refused argument cannot steer the terminal', async () => {
  const { exitCode, stderr } = await run('--seed \x1b[2J');
  expect(exitCode).toBe(2);
  expect(stderr).toContain("'\\u001b[2J'");
});

test('clients that never rest, on an adapter that answers from memory, still end on time', async () => {
  const cwd = scratch();
  const store = `{ get: async (k) => map.get(k) ?? null, tryAcquire: async (k, old, next) => (map.get(k) ?? null) === old && !!map.set(k, next) }`;
  writeFileSync(join(cwd, 'map.mjs'), `const map = new Map(); export default () => (${store});`);
  const flags = 'run --adapter map.mjs --workload cas --nemesis none --set think=0 --duration 1 --seed 1'.split(' ');
  expect((await fencepost(flags, { cwd, timeout: 60_000, killSignal: 'SIGKILL' })).exitCode).toBe(0);
});
