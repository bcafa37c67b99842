import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../testing/cli.ts';
import { answers, atLeast } from './released.ts';

/** A copy, since a run names its scenario and its expectations relative to the folder in which it was made. */
function savedFolders() {
  const cwd = scratch();
  cpSync(new URL('saved', import.meta.url), cwd, { recursive: true });
  return cwd;
}

async function expectSameAnswer(args, cwd, released) {
  const { exitCode, stdout, stderr } = await fencepost([...args, '--json'], { cwd });
  expect(exitCode, stderr).toBe(released.exitCode);
  const lines = jsonLines(stdout);
  expect(lines).toEqual(released.lines.map((line) => atLeast(line)));
  expect(lines.map(brokenGuarantees)).toEqual(released.lines.map(brokenGuarantees));
  return lines;
}

const brokenGuarantees = ({ violations }) => new Set(violations.map(({ guarantee }) => guarantee));

function eventsOf(folder) {
  const events = jsonLines(readFileSync(join(folder, 'history.jsonl'), 'utf8'));
  return {
    clients: events
      .filter(({ process }) => process !== 'nemesis')
      .map(({ time, process, type, f, key, value, error }) => {
        // Any other error is a sentence.
        return { time, process, type, f, key, value, mismatch: error === 'mismatch' };
      }),
    marks: events
      .filter(({ process }) => process === 'nemesis')
      .map(({ time, type, f, value: { fault, landed, recoveryMs } }) => ({ time, type, f, fault, landed, recoveryMs })),
  };
}

// Starting the command is most of what these cost, so each test starts its commands together.
describe.for(Object.keys(answers.folders))('the saved folder "%s"', (name) => {
  const { check, report, replays } = answers.folders[name];
  const runs = Object.keys(replays);

  test('check and report answer as the release did', async () => {
    const cwd = savedFolders();
    await Promise.all([
      expectSameAnswer(['check', ...runs], cwd, check),
      expectSameAnswer(['report', name, '--out', 'merged'], cwd, report),
    ]);
    expect(readdirSync(join(cwd, 'merged/latest'))).toEqual(expect.arrayContaining(['report.html', 'junit.xml']));
  });

  test('replay repeats it operation for operation', async () => {
    const cwd = savedFolders();
    async function expectSameEvents(run, position) {
      const [{ dir }] = await expectSameAnswer(['replay', run, '--out', `replay-${position}`], cwd, replays[run]);
      expect(eventsOf(resolve(cwd, dir)), run).toEqual(eventsOf(join(cwd, run)));
    }
    // The suite's other runs are of the same workloads, without a fault.
    await Promise.all(runs.filter((run) => !/(cas|ownership|watch)-none$/.test(run)).map(expectSameEvents));
  });
});

test('report is inconclusive while a shard is missing', async () => {
  const cwd = savedFolders();
  const [first] = readdirSync(join(cwd, 'shards'));
  expect((await fencepost(['report', join('shards', first)], { cwd })).exitCode).toBe(3);
});

test('replay finds the violation among several runs, and takes --runs and --out', async () => {
  const cwd = savedFolders();
  for (const name of ['single', 'shrunk']) cpSync(join(cwd, name), join(cwd, 'artifact', name), { recursive: true });
  const { exitCode, stdout } = await fencepost(['replay', 'artifact', '--runs', '2', '--out', 'again', '--json'], {
    cwd,
  });
  expect(exitCode).toBe(1);
  const failure = { workload: 'deploy-failover', verdict: 'violation' };
  expect(jsonLines(stdout)).toMatchObject([failure, failure]);
  expect(existsSync(join(cwd, 'again/latest/report.html'))).toBe(true);
});
