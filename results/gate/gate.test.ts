import fc from 'fast-check';
import { expect, test } from 'vitest';
import { junitXml } from '../render/junit.ts';
import { resultOf } from '../render/result.ts';
import { jobSummary } from '../render/summary.ts';
import { gateLines, renderRun, renderSuite } from '../render/terminal.ts';
import { testOutcome } from '../render/test-outcome.ts';
import { gateWords } from '../render/wording.ts';
import { overviewOfRuns } from '../report/overview.ts';
import { broken, savedRun, twoOwners } from '../testing/saved-runs.ts';
import { finishedRecord } from './finished-record.ts';
import { assessRun, decideCheckGate, decideGate } from './gate.ts';
import { matricesOf } from './matrix.ts';
import { sentencesOf } from './reasons.ts';
import { rejectUnknownGuarantees } from './required.ts';
import { Retention } from './retention.ts';

const batchOf = (runs, fields = {}) => ({ dir: 'all', runs, unsupported: [], gaps: [], unseen: [], ...fields });
const results = (statuses) => ({ guarantees: Object.entries(statuses).map(([name, status]) => ({ name, status })) });
const under = (used, landed, requested = []) => ({ nemesis: { used, requested }, landed });
const accepted = { ...twoOwners, accepted: 'We know.' };
const noHistory = { operations: [], marks: [], warnings: [] };

test.each([
  [results({ a: 'untested', b: 'unsupported' }), 'no guarantee was tested'],
  [{ interrupted: true }, 'the run was interrupted after 11.0 s'],
  [{ incomplete: 'the history was emptied' }, 'the history was emptied'],
  [under(['kill', 'pause'], {}), 'no fault landed'],
  [under(['kill', 'pause'], { kill: 1 }, ['kill', 'pause']), 'the fault pause never landed'],
  [under(['kill+pause'], { kill: 1 }, ['kill+pause']), 'the fault kill+pause never landed'],
  [{ required: ['recovers'] }, 'recovers is required, but was not tested'],
])('a run that was saved as a pass is inconclusive with %j', (fields, reason) => {
  expect(resultOf(savedRun(fields))).toMatchObject({
    verdict: 'inconclusive',
    gate: 'inconclusive',
    reasons: [reason],
  });
});

test('an error of the run stays one, although it reads like the reason of a guarantee', () => {
  const guarantees = [
    { name: 'a', status: 'held' },
    { name: 'b', status: 'untested', reason: 'timed out' },
  ];
  expect(assessRun(savedRun({ guarantees, errors: ['timed out'] }).record)).toMatchObject({
    reasons: [{ kind: 'error' }],
    guarantees: [{ status: 'inconclusive' }, { status: 'untested' }],
  });
});

test('in a run that did not finish, a new violation counts and an accepted one makes no pass', () => {
  expect(assessRun(broken([twoOwners], { interrupted: true }).record).gate).toBe('violation');
  expect(assessRun(broken([accepted], { interrupted: true }).record).gate).toBe('inconclusive');
  expect(assessRun(broken([accepted]).record).gate).toBe('pass');
});

test('a saved record is assessed as it was when the run ended, and keeps the remarks of workload and judge', () => {
  const { record } = savedRun({ remarks: ['Of the workload.'], required: ['recovers'] });
  const judgement = { ...record, remarks: ['Of the judge.'] };
  const saved = finishedRecord(record, judgement, { ...record, remarks: undefined, errors: [], marks: [] });
  expect(saved).toMatchObject({ verdict: 'inconclusive', remarks: ['Of the workload.', 'Of the judge.'] });
  expect(resultOf({ record: saved })).toMatchObject({ reasons: saved.reasons, guarantees: [{ status: 'held' }] });
});

test('a pass names the faults that did not land, and shows remarks and timings, in every output', async () => {
  const timings = { takeover: { medianMs: 1200, worstMs: 2500, samples: 3 } };
  const run = savedRun({
    ...under(['kill', 'pause+outage'], { kill: 1, pause: 1 }),
    remarks: ['Very little.'],
    timings,
  });
  const texts = [renderRun(run, noHistory), renderSuite([run], []), await jobSummary(batchOf([run]))];
  for (const text of texts) {
    expect(text).toContain('outage did not land');
    expect(text).toContain('Very little.');
    expect(text).toMatch(/takeover[ |]+1.2 s[ |]+2.5 s[ |]+3/);
  }
  expect(resultOf(run)).toMatchObject({
    gate: 'pass',
    remarks: ['Very little.', expect.stringContaining('outage')],
    timings,
  });
});

test.each([
  ['a', []],
  ['exclusive-grants', []],
  ['b', ['b is required, but was not tested']],
  ['c', ['c is required, but is not supported']],
  ['d', ['d is required, but is not supported']],
])('--require %s', (name, reasons) => {
  const runs = [
    savedRun(results({ a: 'untested', b: 'untested', c: 'unsupported', other: 'held' })),
    savedRun(results({ a: 'held', b: 'untested', c: 'unsupported' })),
    broken([accepted]),
  ];
  const unsupported = [{ workload: 'watch', guarantees: ['d'] }];
  const verdict = reasons.length > 0 ? 'inconclusive' : 'pass';
  const gate = decideGate(batchOf(runs, { unsupported, required: [name] }));
  expect([gate.verdict, sentencesOf(gate.reasons)]).toEqual([verdict, reasons]);
});

test('check requires a guarantee of some file, and a name that no judge has is refused', () => {
  const judgements = [savedRun(results({ a: 'held', b: 'untested' })).record];
  expect(decideCheckGate(judgements, ['a']).verdict).toBe('pass');
  expect(decideCheckGate(judgements, ['a', 'b']).verdict).toBe('inconclusive');
  expect(() => rejectUnknownGuarantees(['a', 'z'], [{ guarantees: ['a', 'b'] }])).toThrow(/"z".*a, b/);
});

test('no runs are no pass', () => {
  expect(decideGate(batchOf([]))).toEqual({
    verdict: 'inconclusive',
    reasons: [{ kind: 'gap', text: 'no run was made' }],
  });
});

const rarely = (value, usual) => fc.oneof({ weight: 6, arbitrary: fc.constant(usual) }, fc.constant(value));

const anyRun = fc
  .record({
    other: fc.constantFrom('held', 'held', 'held', 'untested', 'unsupported', 'inconclusive'),
    violations: fc.constantFrom([], [], [], [accepted], [twoOwners], [accepted, twoOwners]),
    interrupted: rarely(true, false),
    landed: rarely({}, { partition: 1 }),
    errors: rarely(['a server died'], []),
  })
  .map(({ other, ...fields }) => {
    const statuses = { 'exclusive-grants': fields.violations.length > 0 ? 'broken' : 'untested', other };
    return savedRun({ ...fields, ...results(statuses) });
  });

test('every output agrees with the gate', async () => {
  const batches = fc.record({
    runs: fc.array(anyRun, { minLength: 1, maxLength: 3 }),
    gaps: rarely(['shard 2/2 is missing'], []),
    required: rarely(['exclusive-grants'], []),
  });
  const seen = new Set();
  const agree = async ({ runs, ...fields }) => {
    const batch = batchOf(runs, fields);
    const { verdict, reasons } = decideGate(batch);
    seen.add(verdict);
    const records = runs.map(({ record }) => record);
    const xml = junitXml(runs, reasons);
    const outcomes = await Promise.all(
      ['exclusive-grants', 'other'].map((name) => testOutcome(batch, 'ownership', name)),
    );
    const cells = matricesOf(records, []).flatMap(({ rows }) => rows.flatMap((row) => row.cells));

    expect(xml.includes('<failure') ? 'violation' : xml.includes('<error') ? 'inconclusive' : 'pass').toBe(verdict);
    expect(outcomes.some(({ kind }) => kind === 'failed')).toBe(verdict !== 'pass');
    expect(await jobSummary(batch)).toMatch(new RegExp(`^## ${gateWords[verdict]}\n`));
    expect(gateLines(batch, { expecting: true }).at(-1)).toBe(`  The gate: ${gateWords[verdict]}`);
    expect(overviewOfRuns(batch, records).gate).toBe(verdict);
    expect(verdict === 'pass' && cells.some((cell) => cell?.status === 'inconclusive')).toBe(false);
  };
  await fc.assert(fc.asyncProperty(batches, agree), { seed: 1, numRuns: 200 });
  expect(seen.size).toBe(3);
});

test.each([
  [[savedRun()], 'The run passed'],
  [[savedRun(), savedRun()], 'Both runs passed'],
  [[savedRun(), savedRun(), savedRun()], 'All 3 runs passed'],
  [[broken([twoOwners]), broken([accepted]), savedRun()], '1 of 3 runs had a new violation'],
  [[savedRun({ incomplete: 'the run never ended' })], 'The run proved nothing'],
])('the front page counts runs: %#', (runs, title) => {
  expect(overviewOfRuns(batchOf(runs), []).title).toBe(title);
});

test('of very many runs, the failures stay, a hundred passes, and a pass that tested something new', () => {
  const retention = new Retention();
  const kept = Array.from({ length: 500 }, () => retention.keeps(savedRun().record));
  expect(kept.filter(Boolean)).toHaveLength(100);
  const later = [
    savedRun(results({ rare: 'held' })),
    broken([accepted]),
    broken([twoOwners]),
    savedRun({ interrupted: true }),
  ];
  expect(later.map(({ record }) => retention.keeps(record))).toEqual([true, true, true, true]);
  expect(later.map(({ record }) => retention.keeps(record))).toEqual([false, false, true, true]);
});

test('a guarantee that broke before a failure was shrunk is not said to hold', () => {
  const shrunkFrom = { faults: 3, clients: 9, operations: 100, broken: ['exclusive-grants', 'rising-tokens'] };
  const guarantees = [
    { name: 'exclusive-grants', status: 'broken' },
    { name: 'rising-tokens', status: 'held' },
    { name: 'recovers', status: 'held' },
  ];
  const statusesOf = ({ record }) =>
    assessRun({ ...record, shrunkFrom, guarantees }).guarantees.map(({ status }) => status);
  expect(statusesOf(broken([twoOwners]))).toEqual(['broken', 'inconclusive', 'held']);
  // A replay of the shrunk plan, after the bug was mended.
  expect(statusesOf(savedRun())[1]).toBe('held');
});
