import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { allFaults } from '../../nemesis/faults.ts';
import { scratch } from '../../testing/cli.ts';
import { workloads } from '../../runner/catalogue.ts';
import { accept, draftExpectations, readExpectations, rejectUndraftable } from './expectations.ts';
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

const stale = { guarantee: 'linearizable', anomaly: 'stale-read' };
const run = {
  verdict: 'violation',
  workload: 'cas',
  nemesis: { used: ['partition'], requested: [] },
  landed: { partition: 1 },
  violations: [stale],
  guarantees: [{ name: 'linearizable', status: 'broken' }],
  reasons: [],
  findings: [],
};

test.each([
  ['the violation that it names', {}, 'pass'],
  ['another anomaly beside it', { violations: [stale, { ...stale, anomaly: 'two-cas-winners' }] }, 'violation'],
  ['another guarantee', { violations: [{ ...stale, guarantee: 'fresh-reads' }] }, 'violation'],
  ['another workload', { workload: 'assignment' }, 'violation'],
  ['another fault', { nemesis: { used: ['kill'], requested: [] }, landed: { kill: 1 } }, 'violation'],
  ['its fault, which did not land', { landed: {} }, 'violation'],
  ['a key that was left undecided', { findings: [{ kind: 'undecided-key', explanation: '' }] }, 'inconclusive'],
  ['a run that also went wrong', { reasons: ['a server died'] }, 'inconclusive'],
])('an entry and %s: %s', async (_, change, gate) => {
  expect(assessRun(accept({ ...run, ...change }, await read(clean))).gate).toBe(gate);
});

test('an entry without an anomaly accepts the whole guarantee, and no other', async () => {
  const whole = await read(clean.replace(/ +anomaly.*\n/, ''));
  const gateWith = (violation) => assessRun(accept({ ...run, violations: [stale, violation] }, whole)).gate;
  expect(gateWith({ ...stale, anomaly: 'two-cas-winners' })).toBe('pass');
  expect(gateWith({ ...stale, guarantee: 'fresh-reads' })).toBe('violation');
});

test.each([
  ['partition', ['kill+partition'], 'pass'],
  ['partition+kill', ['kill+partition'], 'pass'],
  ['partition+kill', ['kill', 'partition'], 'violation'],
  ['partition+pause', ['kill+partition'], 'violation'],
])('an entry for %s, in a run under %j', async (fault, used, gate) => {
  const record = { ...run, nemesis: { used, requested: [] }, landed: { kill: 1, partition: 1 } };
  expect(assessRun(accept(record, await read(clean.replace('partition', fault)))).gate).toBe(gate);
});

test('a draft names its anomaly and its overlapping faults, and accepts the run that it came from', async () => {
  const file = join(scratch(), 'known.yaml');
  const record = { ...run, nemesis: { used: ['kill+partition'], requested: [] }, landed: { kill: 1, partition: 1 } };
  expect(await draftExpectations(file, [{ record }, { record }])).toBe(1);
  const drafted = await readExpectations(file, { workloads, faults: allFaults });
  expect(drafted).toMatchObject([{ fault: ['kill+partition'], anomaly: ['stale-read'] }]);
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
