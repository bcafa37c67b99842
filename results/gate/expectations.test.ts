import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { allFaults } from '../../nemesis/faults.ts';
import { scratch } from '../../testing/cli.ts';
import { workloads } from '../../runner/catalogue.ts';
import { acceptanceOf } from '../render/run-text.ts';
import { faultOn, historyFrom } from '../testing/histories.ts';
import { withFaultsBefore } from './causes.ts';
import { draftExpectations, rejectUndraftable } from './drafts.ts';
import { accept, readExpectations } from './expectations.ts';
import { assessRun } from './gate.ts';

const clean = `accept:
  - workload: cas
    fault: partition
    guarantee: linearizable
    anomaly: stale-read
    reason: We read from a cache.
`;

function read(text) {
  const file = join(scratch(), 'known.yaml');
  writeFileSync(file, text);
  return readExpectations(file, { workloads, faults: allFaults });
}

const stale = { guarantee: 'linearizable', anomaly: 'stale-read', faultsBefore: ['partition'] };
const run = {
  verdict: 'violation',
  workload: 'cas',
  nemesis: { used: ['partition'], requested: [] },
  landed: { partition: 1 },
  violations: [stale],
  guarantees: [{ name: 'linearizable', status: 'broken' }],
  errors: [],
  operations: { ok: 9 },
  findings: [],
};

test.each([
  ['the violation that it names', {}, 'pass'],
  ['another anomaly beside it', { violations: [stale, { ...stale, anomaly: 'two-cas-winners' }] }, 'violation'],
  ['another guarantee', { violations: [{ ...stale, guarantee: 'fresh-reads' }] }, 'violation'],
  ['another workload', { workload: 'assignment' }, 'violation'],
  ['a key that was left undecided', { findings: [{ kind: 'undecided-key', explanation: '' }] }, 'inconclusive'],
  ['a run that also went wrong', { errors: ['a server died'] }, 'inconclusive'],
])('an entry and %s: %s', async (_, change, gate) => {
  expect(assessRun(accept({ ...run, ...change }, await read(clean))).gate).toBe(gate);
});

test('an entry without an anomaly accepts the whole guarantee, and no other', async () => {
  const whole = await read(clean.replace(/ +anomaly.*\n/, ''));
  const gateWith = (violation) => assessRun(accept({ ...run, violations: [stale, violation] }, whole)).gate;
  expect(gateWith({ ...stale, anomaly: 'two-cas-winners' })).toBe('pass');
  expect(gateWith({ ...stale, guarantee: 'fresh-reads' })).toBe('violation');
});

/** A run with stale reads at these seconds. A kill lasts from 2 to 3 and from 6 to 8, and a partition from 4 to 5 and 7 to 9. */
function staleAt(seconds, used = ['kill', 'partition', 'pause']) {
  const { marks } = historyFrom(
    faultOn(0, 'pause', [], 100, 200).map((mark) => ({ ...mark, value: { ...mark.value, landed: false } })),
    faultOn(1, 'kill', [], 2000, 3000),
    faultOn(2, 'partition', [], 4000, 5000),
    faultOn(3, 'kill', [], 6000, 8000),
    faultOn(4, 'partition', [], 7000, 9000),
  );
  const record = { ...run, nemesis: { used, requested: [] }, landed: { kill: 2, partition: 2 } };
  const violations = seconds.map((second) => ({ ...stale, time: second * 1e9 }));
  return { ...record, violations: withFaultsBefore(violations, record, marks) };
}

const moments = [1, 2, 2.5, 4.5, 7.5, 60];

test.each([
  ['none', undefined, [1, 2]],
  ['pause', undefined, []],
  ['kill', undefined, [2.5, 4.5, 7.5, 60]],
  ['partition', undefined, [4.5, 7.5, 60]],
  ['[none, partition]', undefined, [1, 2, 4.5, 7.5, 60]],
  ['partition+kill', undefined, []],
  ['partition', ['kill+partition'], [4.5, 7.5, 60]],
  ['partition+kill', ['kill+partition'], [7.5, 60]],
  ['partition+pause', ['kill+partition'], []],
])('an entry for %s, under %j, accepts the stale reads at %j', async (fault, used, seconds) => {
  const { violations } = accept(staleAt(moments, used), await read(clean.replace('partition', fault)));
  expect(moments.filter((_, at) => violations[at].accepted)).toEqual(seconds);
});

test.each([
  [moments, undefined, [['none'], ['kill', 'partition']]],
  [[2.5], undefined, [['kill']]],
  [[7.5], ['kill+partition'], [['kill+partition']]],
])('drafts for stale reads at %j name their anomaly and faults, and accept them', async (seconds, used, faults) => {
  const file = join(scratch(), 'known.yaml');
  const record = staleAt(seconds, used);
  expect(await draftExpectations(file, [{ record }, { record }])).toBe(faults.length);
  const drafted = await readExpectations(file, { workloads, faults: allFaults });
  expect(drafted).toMatchObject(faults.map((fault) => ({ fault, anomaly: ['stale-read'] })));
  expect(assessRun(accept(record, drafted)).gate).toBe('pass');
});

test('a byte-order mark, CRLF, comments and lists change nothing', async () => {
  const saved = `\ufeff# Known.\n\n${clean.replace('partition', '[partition]')}`.replaceAll('\n', '\r\n');
  expect(await read(saved)).toEqual(await read(clean));
  expect(await read('# Nothing yet.\n')).toEqual([]);
});

test.each([
  [clean.replace(/ +reason.*\n/, ''), /yaml:2: reason: it is missing/],
  [clean.replace('We read from a cache.', '" "'), /yaml:6: reason: it is empty/],
  [clean.replace('partition', 'partitoin'), /yaml:3: there is no fault "partitoin"; the choices are none, partition/],
  [clean.replace('linearizable', 'recovers'), /yaml:4: there is no guarantee "recovers"/],
  [clean.replace('stale-read', ''), /yaml:5: anomaly: /],
  [clean.replace('partition', 'kill+partitoin'), /yaml:3: there is no fault "partitoin"/],
  [`${clean}    until: 2030\n`, /yaml:7: .*"until"/],
  [clean.replace('    fault', '\tfault'), /yaml:[23]: /],
  ['- workload: cas\n', /yaml:1: the file must be a map with the list "accept"/],
  ['#'.repeat(2 ** 20 + 1), /larger than 1 MiB/],
])('a wrong file is refused with its line: %#', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test('a file that is not UTF-8 can be read, but is not rewritten', async () => {
  const file = join(scratch(), 'known.yaml');
  writeFileSync(file, 'accept: []\n# André agreed', 'latin1');
  expect(await readExpectations(file, { workloads, faults: allFaults })).toEqual([]);
  await expect(rejectUndraftable(file, { workloads, faults: allFaults })).rejects.toThrow(':2: this line is not UTF-8');
});

const overlapping = (faults, overlap) => ({
  ...run,
  workload: 'election',
  nemesis: { used: ['client-cut', 'slow-reply', 'latency'], requested: [] },
  landed: { 'client-cut': 1, 'slow-reply': 1, latency: 1 },
  guarantees: [{ name: 'one-leader', status: 'broken' }],
  violations: withFaultsBefore([{ guarantee: 'one-leader', anomaly: 'cut-off-leader', faults, overlap }], run, []),
});
const ofElection = (fields) =>
  read(`accept: [{ workload: election, guarantee: one-leader, reason: Known., ${fields} }]`);

test.each([
  ['client-cut', ['slow-reply', 'client-cut'], 'pass'],
  ['slow-reply+client-cut', ['slow-reply', 'client-cut'], 'pass'],
  ['slow-reply+client-cut', ['client-cut'], 'violation'],
  ['client-cut', ['latency'], 'violation'],
  ['client-cut', [], 'violation'],
  ['none', [], 'pass'],
])('an entry for %s and an episode with %j: %s', async (fault, faults, gate) => {
  expect(assessRun(accept(overlapping(faults), await ofElection(`fault: ${fault}`))).gate).toBe(gate);
});

test.each([
  ['2s', { ms: 2000, bounded: true }, /^Accepted/],
  ['1500ms', { ms: 1600, bounded: true }, /allows an overlap of 1.5 s, and this one was longer/],
  ['2s', { ms: 10, bounded: false }, /this one is unbounded/],
  ['2s', undefined, /no overlap is measured/],
])('max-overlap: %s and the overlap %j', async (limit, overlap, told) => {
  const entries = await ofElection(`fault: client-cut, max-overlap: ${limit}`);
  expect(acceptanceOf(accept(overlapping(['client-cut'], overlap), entries).violations[0])[0]).toMatch(told);
});

test.each(['2', '-1s', 'long'])('max-overlap: %s is refused', async (limit) => {
  await expect(ofElection(`fault: none, max-overlap: ${limit}`)).rejects.toThrow(/known.yaml:1.*such as 2s/);
});

test.each([
  [['latency'], ['latency', 'client-cut']],
  [['client-crash'], ['client-crash']],
  [[], ['none', 'client-cut', 'latency', 'client-crash']],
])('a draft for an episode with %j names %j', async (faults, named) => {
  const dir = scratch();
  const marks = ['client-cut', 'latency', 'client-crash'].flatMap((name, at) =>
    faultOn(at, name, ['c0'], 2 * at, 2 * at + 1),
  );
  writeFileSync(join(dir, 'history.jsonl'), marks.map((mark) => `${JSON.stringify(mark)}\n`).join(''));
  const file = join(dir, 'known.yaml');
  await draftExpectations(file, [{ dir, record: { ...overlapping(faults), episodes: {} } }]);
  expect(await readExpectations(file, { workloads, faults: allFaults })).toMatchObject([{ fault: named }]);
});
