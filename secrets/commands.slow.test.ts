import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { run } from '../runner/library.ts';
import { fencepost, program, scratch } from '../testing/cli.ts';
import { savedTexts } from './testing/saved-texts.ts';

const adapter = `${process.execPath} ${join(import.meta.dirname, 'testing/indiscreet-adapter.mjs')}`;
const brief = ['--workload', 'cas', '--clients', '2', '--duration', '0.5', '--seed', '1'];
const leaksIn = (...texts) => texts.flat().flatMap((text) => text.match(/.{0,40}Zq7.{0,20}/g) ?? []);

/** Runs in a new folder, and makes sure that nothing printed or saved there holds a secret. */
async function discreetly(start, env = {}) {
  const cwd = scratch();
  const options = { cwd, all: true, reject: false, env: { GITHUB_STEP_SUMMARY: join(cwd, 'summary.md'), ...env } };
  const result = await start(options);
  expect(leaksIn(result.all, savedTexts(cwd))).toEqual([]);
  return { ...result, dir: join(cwd, 'fencepost-runs/latest') };
}
const command = (args, env) => discreetly((options) => fencepost(args, options), env);

test('no secret is printed or saved, and Again and replay take each from the environment', async () => {
  const secrets = {
    FENCEPOST_SECRET_PASSWORD: 'Zq7/"é x',
    FENCEPOST_SECRET_URL: 'Zq7%40url',
    FENCEPOST_PASSWORD: 'Zq7-environment',
    FENCEPOST_SECRET_API_KEY: 'Zq7 flag',
  };
  const [password, inUrl, ofEnvironment, ofFlag] = Object.values(secrets);
  const url = `postgres://app:${inUrl}@db/orders`;
  const expected = [password, url, ofEnvironment, ofFlag].join().length;
  const set = Object.entries({ password, url, expected }).flatMap((pair) => ['--set', pair.join('=')]);
  const args = ['run', '--adapter-command', `true\n${adapter} --api-key '${ofFlag}'\n`, ...set, ...brief];
  const first = await command(args, { FENCEPOST_PASSWORD: ofEnvironment });
  expect(first.exitCode, first.all).toBe(1);
  expect(first.stdout).toMatch(/To run it again or replay it, set .*FENCEPOST_SECRET_URL in the environment/);
  expect(readFileSync(join(first.dir, 'logs/c0-adapter.log'), 'utf8')).toContain('using *** *** "***"\n');

  const printed = /Again +.*? (run .*)/.exec(first.stdout)[1];
  const again = (options) => execa('sh', ['-c', `${process.execPath} ${program} ${printed}`], options);
  const replay = (options) => fencepost(['replay', first.dir, '--runs', '1', '--json'], options);
  for (const repeat of [again, replay]) {
    expect((await discreetly(repeat, secrets)).exitCode).toBe(1);
    const lacking = await discreetly(repeat, { ...secrets, FENCEPOST_SECRET_URL: '' });
    expect([lacking.exitCode, lacking.stderr]).toEqual([2, expect.stringContaining('set FENCEPOST_SECRET_URL in')]);
  }
});

test("a suite, a scenario's settings and a drafted file keep a secret out too", async () => {
  const scenario = join(scratch(), 'scenario.yaml');
  writeFileSync(scenario, 'workload: cas\nset: { token: Zq7-scenario }\nfaults: []\n');
  const args = ['run', '--adapter-command', adapter, '--scenario', scenario, ...brief, '--runs', '2', '--write-expect'];
  expect((await command(args)).exitCode).toBe(1);
});

test.for([
  [['--password=Zq7-flag'], 'unknown option'],
  [['--set', 'Zq7-without-key'], 'KEY=VALUE'],
  [['--nodes', 'redis://:Zq7@host'], 'whole number'],
  [['--adapter-command', adapter, '--set', 'password=Zq7', '--set', 'start=fail', ...brief], 'log in with ***'],
])('the refusal of %j quotes no secret', async ([args, message]) => {
  expect(await command(['run'].concat(args))).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
});

test('run() neither returns a secret nor rejects with one', async () => {
  const options = { adapterCommand: adapter, workload: 'cas', clients: 2, duration: 0.5, seed: 1, out: scratch() };
  const results = await run({ ...options, set: { password: 'Zq7-returned' } });
  expect(JSON.stringify(results)).toContain('denied for ***');
  const error = await run({ ...options, set: { password: 'Zq7-thrown', start: 'fail' } }).catch((thrown) => thrown);
  expect(error.message).toContain('log in with ***');
  expect(leaksIn(JSON.stringify(results), error.stack, String(error.cause))).toEqual([]);
});

test('the secrets of an old folder stay in it', async () => {
  const old = scratch();
  cpSync(join(import.meta.dirname, '../results/testing/saved/8561518/adapter'), old, { recursive: true });
  const edit = (name, change) => writeFileSync(join(old, name), change(readFileSync(join(old, name), 'utf8')));
  edit('run.json', (text) => {
    const record = JSON.parse(text);
    record.settings.password = record.spec.settings.password = 'Zq7-old';
    record.command.push('--set', 'password=Zq7-old');
    return JSON.stringify({ ...record, reasons: ['the adapter printed Zq7-old'] });
  });
  edit('history.jsonl', (text) => text.replace('"type":"ok"', '"error":"not with Zq7-o","type":"info"'));
  const report = await command(['report', old]);
  expect(report.all).toContain('password=${FENCEPOST_SECRET_PASSWORD}');
  expect(savedTexts(report.dir).join()).toContain('not with ***');
  await command(['check', join(old, 'history.jsonl'), '--report', 'report.html']);
  expect(await command(['replay', old])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('set FENCEPOST_'),
  });
});
