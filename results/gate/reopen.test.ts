import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check } from '../../checker/check.ts';
import { judges } from '../../runner/catalogue.ts';
import { scratch } from '../../testing/cli.ts';
import { publishBatch } from '../publish.ts';
import { resultOf } from '../render/result.ts';
import { readSavedHistory } from '../store/saved-history.ts';
import { call, fault, writes } from '../testing/histories.ts';
import { savedRun } from '../testing/saved-runs.ts';
import { assessRun } from './gate.ts';
import { mergeRuns } from './merge.ts';
import { withFlawsOfRun } from './reopen.ts';

const sound = [call(0, 1, 0, 'read', 'k0', null), fault(2, 3, 'n1 was cut off'), ...writes(20).slice(1)].flat();
const staleRead = call(900, 901, 0, 'read', 'k1', null, { value: 1 });
const textOf = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** The folder of a run that passed with 20 operations, and now holds this history. */
function folder(history, change = (record) => record) {
  const dir = scratch();
  const guarantees = [{ name: 'linearizable', status: 'held' }];
  const { record } = savedRun({ model: 'cas-register', guarantees, operations: { ok: 20, fail: 0, info: 0 } });
  writeFileSync(join(dir, 'run.json'), JSON.stringify(change(record)));
  writeFileSync(join(dir, 'history.jsonl'), history);
  return dir;
}

const killed = (record) => Object.fromEntries(Object.entries(record).slice(0, Object.keys(record).indexOf('verdict')));
const distrusted = (record) => ({ ...record, distrusted: true, errors: ['the adapter exited'] });
const interrupted = (record) => ({ ...record, interrupted: true });

test.each([
  ['whole', textOf(sound), undefined, 'pass', /^$/],
  ['emptied', '', undefined, 'inconclusive', /was emptied: it holds 0 operations, and the run recorded 20/],
  ['short of its last line', textOf(sound.slice(0, -1)), undefined, 'inconclusive', /was cut short: it holds 19/],
  ['cut inside a line', textOf(sound).slice(0, -20), undefined, 'inconclusive', /was cut short/],
  ['interrupted', textOf(sound), interrupted, 'inconclusive', /interrupted/],
  ['killed', textOf(sound), killed, 'inconclusive', /never ended/],
  ['killed after a violation', textOf([...sound, ...staleRead]), killed, 'violation', /never ended/],
  ["an adapter's that malfunctioned", textOf([...sound, ...staleRead]), distrusted, 'inconclusive', /adapter exited/],
  ['added to', textOf([...sound, ...staleRead]), undefined, 'violation', /was changed/],
])('report and check agree on a run that is %s', async (_, text, change, verdict, reason) => {
  const dir = folder(text, change);
  const [{ record }] = (await mergeRuns([dir], { judges })).runs;
  const history = await readSavedHistory(dir);
  const judgement = await withFlawsOfRun(join(dir, 'history.jsonl'), history, await check(history, judges[0]));
  for (const result of [resultOf({ record }), judgement]) {
    expect(result.verdict).toBe(verdict);
    expect(result.reasons.join()).toMatch(reason);
    expect(result.guarantees[0].status === 'held').toBe(verdict === 'pass');
  }
});

test('a killed run still accepts what it was told to', async () => {
  const { workload } = savedRun().record;
  const expectations = [{ workload, fault: ['partition', 'none'], guarantee: 'linearizable', reason: 'known' }];
  const dir = folder(textOf([...sound, ...staleRead]), (record) => ({ ...killed(record), expectations }));
  const [{ record }] = (await mergeRuns([dir], { judges })).runs;
  expect(assessRun(record)).toMatchObject({ verdict: 'violation', gate: 'inconclusive' });
});

test('a run of format 1 that accepted a stale read from before its fault fails, whichever stale read it listed', async () => {
  const stale = (at) => call(at, at + 1, 3, 'read', 'k1', null, { value: 1 });
  const events = [...writes(18), stale(200), fault(300, 400, 'n1 was cut off'), stale(500)].flat();
  const listed = { guarantee: 'linearizable', anomaly: 'stale-read', story: [{ time: 501e6 }], accepted: 'known' };
  const dir = folder(textOf(events), (record) => ({
    ...record,
    format: 1,
    verdict: 'violation',
    workload: 'cas',
    violations: [listed],
  }));
  const acceptedWith = async (expectations) =>
    (await mergeRuns([dir], { judges, expectations })).runs[0].record.violations.map(({ accepted }) => accepted);
  const entry = { workload: 'cas', guarantee: 'linearizable', reason: 'now' };
  expect(await acceptedWith(undefined)).toEqual([undefined, 'known']);
  expect(await acceptedWith([{ ...entry, fault: ['none'] }])).toEqual(['now', undefined]);
});

test('a link to a run is followed, and a run that it leads to twice counts once', async () => {
  const [parent, run] = [scratch(), folder(textOf([...sound, ...staleRead]))];
  for (const [name, target] of Object.entries({ one: run, two: run, up: parent }))
    symlinkSync(target, join(parent, name));
  const { runs } = await mergeRuns([parent], { judges });
  expect(runs.map(({ record }) => assessRun(record).verdict)).toEqual(['violation']);
});

test('a violation that a run found stands when its history is gone, and still gets a report', async () => {
  const dir = scratch();
  cpSync(new URL('../testing/saved/5e34558/shrunk', import.meta.url), dir, {
    recursive: true,
  });
  rmSync(join(dir, 'history.jsonl'));
  const batch = { ...(await mergeRuns([dir], { judges })), dir: scratch() };
  await publishBatch(batch, judges);
  expect(readFileSync(join(batch.dir, 'report.html'), 'utf8')).toMatch(/violation: [^]*the history was emptied/);
});
