import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fixture, runCli } from './testing/run-cli.ts';

const module = ['--adapter', fixture('unruly-module.js')];
const command = ['--adapter-command', `"${process.execPath}" "${fixture('unruly-process.js')}"`];

/** Only an adapter that is meant to hang gets little time, so that a slow machine makes no other look as if it did. */
function runActing(adapter, act, ...more) {
  const limits = /hang|garbage|spin/i.test(act) ? ['--set', 'hang-ms=3000'] : [];
  const cell = [
    '--workload',
    'cas',
    '--nemesis',
    'none',
    '--clients',
    '1',
    '--duration',
    /throw/i.test(act) ? '4' : '2',
    '--set',
    'think=1',
  ];
  return runCli(...adapter, '--set', `act=${act}`, ...limits, ...cell, ...more);
}

const read = (...path) => readFileSync(join(...path), 'utf8');

describe.concurrent('an adapter that malfunctions proves nothing, and keeps its history', () => {
  test.for([
    ['hang', module, /did not answer get\('.*'\) within 3 s; expected a string, or null/],
    ['undefined', module, /answered get\('.*'\) with undefined; expected a string, or null/],
    ['number', module, /answered tryAcquire\(.*\) with [01]; expected true or false/],
    ['alwaysThrow', module, /threw from all \d+ calls of tryAcquire, such as "cas is not a function"; expected/],
    ['throwLater', module, /threw "renewal failed" from a background task of get\('.*'\); expected/],
    ['exit', module, /called process.exit\(0\) during get\('.*'\); expected/],
    ['hangInClose', module, /did not finish close\(\) within 3 s/],
    ['crash', command, /exited with code 0 during get\(.*expected a reply, with a string.*"out of file handles"/],
  ])('%s, case %#', async ([act, adapter, message]) => {
    const { exitCode, runs, latest } = await runActing(adapter, act);
    expect(runs).toMatchObject([{ verdict: 'inconclusive', violations: [] }]);
    expect(runs[0].reasons[0]).toMatch(message);
    expect(exitCode).toBe(3);
    expect(read(latest, 'history.jsonl')).toContain('"type":"invoke"');
    expect('distrusted' in JSON.parse(read(latest, 'run.json'))).toBe(!/^(alwaysThrow|hangInClose)$/.test(act));
  });

  test('a loop that blocks the process', async () => {
    const { exitCode, stderr } = await runActing(module, 'spin', '--set', 'startup-ms=8000');
    expect(stderr).toMatch(/blocked the whole process for 8 s in get\('.*'\); expected it to return/);
    expect(exitCode).toBe(3);
  });

  test('it is not tried again, although its fault had no time to land', async () => {
    const cell = ['--workload', 'cas', '--nemesis', 'client-pause', '--clients', '1', '--duration', '60'];
    const { exitCode, stderr } = await runCli(...module, '--set', 'act=number', ...cell);
    expect(exitCode).toBe(3);
    expect(stderr).not.toContain('attempt');
  });

  test("but its shutdown hooks cannot turn a cancelled run's violation into exit 0", async () => {
    const { exitCode, runs } = await runActing(module, 'hookAndCancel', '--duration', '60');
    expect(runs).toMatchObject([{ verdict: 'violation', reasons: [expect.stringContaining('interrupted')] }]);
    expect(exitCode).toBe(1);
  });

  test('but a violation stands if only close hangs', async () => {
    expect((await runActing(module, 'lieAndHangInClose')).exitCode).toBe(1);
  });
});

describe.concurrent('an adapter that cannot start cannot run', () => {
  test.for([
    [[...module, '--set', 'act=hangAtStart', '--set', 'startup-ms=3000'], 'did not start within 3 s'],
    [[...module, '--set', 'act=throwAtStart'], 'could not start: no such host'],
    [[...module, '--set', 'act=noStore'], 'expected a store with methods such as get'],
    [['--adapter-command', './no-such-program'], 'exited with code 127 during start'],
    [['--adapter', 'no-such-file.ts'], 'there is no file no-such-file.ts'],
    [['--adapter', fixture('mistakes.ts')], 'expected export default async'],
    [[...module, ...command], 'not both'],
    [['--adapter', fixture('map-adapter.ts'), '--backend', 'memory'], 'memory is a simulation'],
    [[...command, '--backend', 'memory'], 'memory is a simulation'],
    [[...module, '--nemesis', 'lost-reply'], 'add --backend'],
    [[...module, '--nemesis', 'client-crash', '--clients', '1'], 'election runs with 2 to 100 clients'],
  ])('case %#: $1', async ([args, message]) => {
    const { exitCode, stderr } = await runCli(...(args as string[]));
    expect(stderr).toContain(message);
    expect(exitCode).toBe(2);
  });
});

describe.concurrent('what an adapter prints goes to its log, and what it leaves open holds nothing up', () => {
  test.for([
    [module, ['chatter on standard output', 'more chatter', 'straight to descriptor 1, from a child']],
    [command, ['INFO a logger on standard output', '"logger":"fencepost"', 'WARN a logger on standard error']],
  ])('case %#', async ([adapter, lines]) => {
    const { exitCode, stderr, latest } = await runActing(adapter, 'none');
    expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
    for (const line of lines) expect(read(latest, 'logs', 'c0-adapter.log')).toContain(line);
    expect(JSON.parse(read(latest, 'run.json')).command).toEqual(expect.arrayContaining([...adapter, 'act=none']));
  });
});

describe.concurrent('an elector that malfunctions proves nothing, and keeps its history', () => {
  const elector = ['--adapter', fixture('unruly-elector.js'), '--workload', 'election', '--set', 'ttl-ms=1000'];

  test.for([
    ['exit', /exited with code 0 during leads\(/],
    ['campaignThrows', /threw from all \d+ calls of campaign, such as "not implemented"/],
    ['leadsThrows', /threw from all \d+ calls of leads, such as "not implemented"/],
    ['resignThrows', /threw from all \d+ calls of resign, such as "not implemented"/],
  ])('%s', async ([act, message]) => {
    const cell = ['--nemesis', 'none', '--clients', '2', '--set', 'keys=1', '--duration', '1'];
    const { exitCode, runs, stderr, latest } = await runCli(...elector, '--set', `act=${act}`, ...cell);
    expect(runs, stderr).toHaveLength(1);
    expect(runs[0].reasons[0]).toMatch(message);
    expect(exitCode).toBe(3);
    expect(read(latest, 'history.jsonl')).toContain('"f":"campaign"');
  });
});
