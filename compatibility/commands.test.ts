import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { fencepost, jsonLines } from '../testing/cli.ts';
import { project } from './project.ts';
import { answers, atLeast } from './released.ts';

/** `<>` is a value, `<...>` is several, and `[]` is one that may be left out. */
const flags = {
  run: `--backend<> --adapter<> --adapter-command<> --workload<> --nemesis<> --scenario<> --bug<> --set<> --host<>
    --endpoint<...> --user<> --password-file<> --cacert<> --cert<> --key<> --nodes<> --clients<> --duration<> --seed<>
    --runs<> --shard<> --expect<> --out<> --write-expect[] --json`,
  check: '--model<> --initial<> --time-limit<> --memory-limit<> --report<> --json',
  replay: '--runs<> --out<> --json',
  report: '--expect<> --out<> --json',
  list: '--json',
  doctor: '--help',
};

test.concurrent.for(Object.keys(flags))(
  '%s has its flags, and each takes what it took',
  async (command, { expect }) => {
    const { exitCode, stdout } = await fencepost([command, '--help']);
    expect(exitCode).toBe(0);
    expect(stdout).toContain(`fencepost ${command}`);
    const offered = [...stdout.matchAll(/^ +(?:-\w, )?(--[\w-]+)(?: ([<[]\S+))?/gm)].map(
      ([, flag, value = '']) => flag + value.replace(/[^<>[\].]|(?<!\.)\.(?!\.)/g, ''),
    );
    expect(offered).toEqual(expect.arrayContaining(flags[command].split(/\s+/)));
  },
);

test('list --json names every backend, fault, model, workload, guarantee and bug', async () => {
  const { exitCode, stdout } = await fencepost(['list', '--json']);
  expect(exitCode).toBe(0);
  expect(jsonLines(stdout)).toEqual([atLeast(answers.list)]);
});

/** For each backend and workload, the choices of each `--set` option and its default, if it has one of its own. */
function settingsIn(listing) {
  const settings = {};
  let owner;
  for (const line of listing.split('\n')) {
    owner = /^ {2}([\w-]+):/.exec(line)?.[1] ?? owner;
    const [, name, choices] = /--set ([\w-]+)=(\S+)/.exec(line) ?? [];
    if (name)
      settings[`${owner} ${name}`] = { choices: choices.split('|'), usual: /\(default: (.*)\)/.exec(line)?.[1] };
  }
  return settings;
}

test('every --set option keeps its choices and its default', async () => {
  const released = settingsIn(answers.listing);
  expect(released['redis lock']).toEqual({ choices: ['primary', 'redlock'], usual: '"primary"' });
  expect(settingsIn((await fencepost(['list'])).stdout)).toEqual(atLeast(released));
});

const history = (...pairs) =>
  pairs
    .flatMap(([f, input, output]) => [
      { process: 0, type: 'invoke', f, key: 'k', value: input },
      { process: 0, type: 'ok', f, key: 'k', value: output },
    ])
    .map((event) => `${JSON.stringify(event)}\n`)
    .join('');

const histories = {
  good: history(['write', 1, 1], ['read', null, 1]),
  stale: history(['write', 1, 1], ['write', 2, 2], ['read', null, 1]),
  empty: '',
  broken: '{"process":0,"type":"ok","f":"read"}\n',
};

test('check exits with the first of 2, 1, 3 and 0 that applies to one of its files', async () => {
  const cwd = project(histories);
  const exitCodeOf = async (files) => (await fencepost(['check', ...files.split(' ')], { cwd })).exitCode;
  const commands = ['missing', 'stale broken empty', 'empty stale good', 'good empty', 'good'];
  expect(await Promise.all(commands.map(exitCodeOf))).toEqual([2, 2, 1, 3, 0]);
});

test('check reads every format, and prints a line for each file', async () => {
  const files = {
    'array.json': JSON.stringify(jsonLines(histories.stale)),
    'history.jsonl.gz': gzipSync(histories.stale),
    'history.edn': jsonLines(histories.stale)
      .map(({ type, f, value }) => `{:process 0, :type :${type}, :f :${f}, :value ${value ?? 'nil'}}\n`)
      .join(''),
    'jepsen.log': jsonLines(histories.stale)
      .map(({ type, f, value }) => `INFO jepsen.util - 0 :${type} :${f} ${value ?? 'nil'}\n`)
      .join(''),
  };
  const names = [...Object.keys(files), '-'];
  const { stdout } = await fencepost(['check', ...names, '--json'], { cwd: project(files), input: histories.stale });
  const violations = [{ guarantee: 'linearizable', anomaly: 'stale-read', operations: [0, 2, 4] }];
  expect(jsonLines(stdout)).toMatchObject(names.map((file) => ({ file, verdict: 'violation', violations })));
});

test('check takes a model of your own, a starting value, limits and a report', async () => {
  const cwd = project({
    counts: history(['add', 2, 2], ['total', null, 7]),
    'counter.mjs': `import { illegal } from 'fencepost';
      export default {
        initial: 0,
        step: (sum, { f, input, output }) => (f === 'add' ? sum + input : output === sum ? sum : illegal),
      };`,
  });
  const args = 'check counts --model ./counter.mjs --time-limit 30 --memory-limit 1024';
  expect((await fencepost(args.split(' '), { cwd })).exitCode).toBe(1);
  expect((await fencepost(`${args} --initial 5 --report counts.html`.split(' '), { cwd })).exitCode).toBe(0);
  expect(readFileSync(join(cwd, 'counts.html'), 'utf8')).toMatch(/^<!doctype html>/i);
});

test('a command that cannot run exits with 2, and prints only to standard error', async () => {
  const cwd = project();
  async function expectRefusal(command) {
    const { exitCode, stdout, stderr } = await fencepost([...command.split(' '), '--json'], { cwd });
    expect({ exitCode, stdout }, command).toEqual({ exitCode: 2, stdout: '' });
    expect(stderr, command).not.toBe('');
  }
  const commands = [
    'run --no-such-flag',
    'run --workload cas --set no-such-option=1',
    'check',
    'replay missing',
    'report missing',
  ];
  await Promise.all(commands.map(expectRefusal));
});

test('run prints the released fields, saves the documented files, and writes the job summary', async () => {
  const cwd = project();
  const args = 'run --workload cas --nemesis partition,kill --duration 3 --clients 3 --set think=100 --seed 1 --json';
  const { exitCode, stdout } = await fencepost(args.split(' '), { cwd, env: { GITHUB_STEP_SUMMARY: 'summary.md' } });
  expect(exitCode).toBe(0);
  expect(jsonLines(stdout)).toEqual([atLeast(answers.folders.single.report.lines[0])]);
  const files = ['run.json', 'history.jsonl', 'plan.json', 'report.html', 'junit.xml'];
  expect(readdirSync(join(cwd, 'fencepost-runs/latest'))).toEqual(expect.arrayContaining(files));
  expect(readFileSync(join(cwd, 'fencepost-runs/latest/junit.xml'), 'utf8')).toMatch(/<testcase[^>]+linearizable/);
  expect(readFileSync(join(cwd, 'summary.md'), 'utf8')).toContain('passed');
});
