import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { done, jsonl, tangle } from '../../../checker/testing/script.ts';
import { fencepost, jsonLines, scratch } from '../../../testing/cli.ts';

const good = jsonl([...done(0, 'write', 1), ...done(1, 'read', 1)]);
const stale = jsonl([...done(0, 'write', 1), ...done(0, 'write', 2), ...done(1, 'read', 1)]);

/** Runs `check` in a folder that holds these files. */
async function checkIn(files, args) {
  const cwd = scratch();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const { exitCode, stdout, stderr } = await fencepost(['check', ...args], { cwd });
  return { cwd, exitCode, stdout, stderr };
}

test.for([
  [['good'], 0],
  [['good', 'empty'], 3],
  [['empty', 'stale', 'good'], 1],
  [['stale', 'missing', 'good'], 2],
])('%j exits with %d, and prints a line for each file that it judged', async ([names, exitCode]) => {
  const result = await checkIn({ good, stale, empty: '' }, [...names, '--json']);
  expect(result.exitCode).toBe(exitCode);
  expect(jsonLines(result.stdout).map(({ file }) => file)).toEqual(names.filter((name) => name !== 'missing'));
});

test('a violation on standard input, gzipped, comes with its operations and its exact key', async () => {
  const input = gzipSync(stale.replaceAll('"f"', '"key":9007199254740993,"f"'));
  const { stdout } = await fencepost(['check', '-', '--json'], { input });
  expect(stdout).toContain('"key":9007199254740993');
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: 'violation',
    checkMs: expect.any(Number),
    violations: [{ guarantee: 'linearizable', explanation: expect.any(String), operations: [0, 2, 4] }],
  });
});

test('people get a story, a warning and a report', async () => {
  const { stdout, cwd } = await checkIn({ stale: `${stale}{"proc` }, ['stale', '--report', 'report.html']);
  expect(stdout).toMatch(/line 7 is cut off[^]*process 1 {2}read 1 {2}← impossible[^]*Report {2}report.html/);
  expect(existsSync(join(cwd, 'report.html'))).toBe(true);
});

test('a run folder passes by the model of its run, but not once it is cut short or the run is in doubt', async () => {
  const cwd = scratch();
  await fencepost(['run', '--backend', 'memory', '--workload', 'ownership', '--seed', '1', '--out', 'runs'], { cwd });
  const folder = dirname(
    join(
      cwd,
      readdirSync(cwd, { recursive: true }).find((path) => path.endsWith('run.json')),
    ),
  );
  const [history, record] = ['history.jsonl', 'run.json'].map((name) => readFileSync(join(folder, name), 'utf8'));
  const checked = (files, args = []) =>
    checkIn({ 'history.jsonl': history, 'run.json': record, ...files }, ['.', 'history.jsonl', ...args]);
  const interrupted = JSON.stringify({ ...JSON.parse(record), interrupted: true });
  const results = await Promise.all([
    checked({}),
    checked({}, ['--model', 'kv']),
    checked({ 'history.jsonl': history.slice(0, history.lastIndexOf('\n', 0.9 * history.length) + 1) }),
    checked({ 'history.jsonl': '' }),
    checked({ 'run.json': interrupted }),
  ]);
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 2, 3, 3, 3]);
  expect(results[2].stdout).toMatch(/cut short/);
});

test('--require wants each guarantee tested in some file', async () => {
  const lease = (time, owner, type) => done(owner, 'acquire', { owner, ttlMs: 1000 }, { time, type });
  const files = { leases: jsonl([...lease(0, 'a', 'ok'), ...lease(1, 'b', 'fail')]) };
  const required = (names) => checkIn(files, ['leases', '--model', 'ownership', '--require', names]);
  const [met, unmet] = await Promise.all([required('exclusive-grants'), required('exclusive-grants,recovers')]);
  expect(met.exitCode).toBe(0);
  expect(unmet).toMatchObject({ exitCode: 3, stdout: expect.stringMatching(/recovers is required/) });
});

test('the report shows a file that could not be read', async () => {
  const { cwd, exitCode } = await checkIn({ good, torn: `{"a"\n${good}` }, ['good', 'torn', '--report', 'r.html']);
  expect(exitCode).toBe(2);
  expect(readFileSync(join(cwd, 'r.html'), 'utf8')).toMatch(/torn.*line 1/);
});

test('--model election takes a log on standard input, and a history too', async () => {
  const log = 'node,start,end\na,2026-03-01 10:00,2026-03-01 10:06\nb,2026-03-01 10:05,\n';
  const campaign = jsonl(done(0, 'campaign', { client: 'c0', owner: 'a', ttlMs: 1000 }, { time: 0, key: 'k' }));
  const [ofLog, ofHistory] = await Promise.all(
    [gzipSync(log), campaign].map((input) => fencepost(['check', '-', '--model', 'election'], { input })),
  );
  expect(ofLog).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/2026-03-01 10:05:00.* b /) });
  expect(ofHistory).toMatchObject({ exitCode: 3, stdout: expect.stringMatching(/loss-noticed/) });
});

test('a log in which no term ends is judged by its renewals', async () => {
  const input = 'time,node,event\n1772359200,a,elected\n1772359210,a,renewed\n1772359220,b,elected\n';
  const checked = (...flags) => fencepost(['check', '-', '--model', 'election', ...flags], { input });
  expect(await checked()).toMatchObject({ exitCode: 3, stdout: expect.stringMatching(/--open-terms/) });
  expect(await checked('--open-terms', 'crashed')).toMatchObject({ exitCode: 0 });
});

test("a model of the user's own in TypeScript, and --initial", async () => {
  const model = `export default {
    initial: 0,
    step: (n: number, { f, input, output }) => f === 'add' ? n + input : output === n ? n : Symbol.for('fencepost.illegal'),
  };`;
  const files = { 'counter.ts': model, sums: jsonl([...done(0, 'add', 2), ...done(0, 'read', 7)]) };
  expect((await checkIn(files, ['sums', '--model', './counter.ts'])).exitCode).toBe(1);
  expect((await checkIn(files, ['sums', '--model', './counter.ts', '--initial', '5'])).exitCode).toBe(0);
});

test.for([
  ['--time-limit', '0.2', /time limit of 0.2 s on the key "hard"/],
  ['--memory-limit', '1', /memory limit of 1 MB on the key "hard"/],
])('%s ends in inconclusive', async ([flag, limit, reason]) => {
  const result = await checkIn({ hard: jsonl(tangle('hard')) }, ['hard', '--model', 'kv', flag, limit]);
  expect(result).toMatchObject({ exitCode: 3, stdout: expect.stringMatching(reason) });
});

test('a history too long for the memory limit is inconclusive', async () => {
  const result = await checkIn({ long: good.repeat(10_000) }, ['long', '--memory-limit', '1']);
  expect(result).toMatchObject({ exitCode: 3, stdout: expect.stringMatching(/while reading/) });
});

test.for([
  [['missing'], /missing: no such file/],
  [['.'], /no history.jsonl/],
  [['good', '--model', 'kv'], /good:1: the model kv knows get, put, append, but not "write"; try --model cas-register/],
  [['good', '--model', 'heap'], /choose one of cas-register, kv/],
  [['good', '--model', './broken.mjs'], /cannot use the model in .\/broken.mjs/],
  [['good', '--initial', 'abc'], /--initial must be JSON/],
  [['good', '--require', 'recovers'], /no guarantee "recovers"/],
  [['good', '--skew', '5'], /give --model election/],
  [['good', '--model', 'election', '--zone', 'Mars/Olympus'], /invalid --zone/],
  [['good', '--time-limit', '0'], /above 0/],
  [['good', '--report', 'nowhere/report.html'], /does not exist/],
  [['--report', 'good', 'stale'], /would overwrite good/],
])('%j gets exit 2 and one sentence', async ([args, message]) => {
  const { exitCode, stderr, stdout, cwd } = await checkIn({ good, stale, 'broken.mjs': 'export default {' }, args);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(stderr.split('\n')).toEqual([expect.stringMatching(message)]);
  expect(readFileSync(join(cwd, 'good'), 'utf8')).toBe(good);
});
