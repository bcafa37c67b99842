import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { judges } from '../../runner/catalogue.ts';
import { historyOf } from '../../checker/history/pairing.ts';
import { adviceFor } from './evidence.ts';
import { call, checked, dualOwnership, fault, historyFrom, writes } from '../testing/histories.ts';
import { savedRun } from '../testing/saved-runs.ts';
import { unpackColumns } from './timeline/columns.ts';
import { sectionOf } from './section.ts';

async function built(history, model, allowance = Infinity) {
  const { section, legend, columns, texts } = await sectionOf(await checked(history, model), allowance);
  const unzipped = (data) => gunzipSync(Buffer.from(data, 'base64'));
  return {
    ...section,
    ...legend,
    columns: unpackColumns(unzipped(columns)),
    texts: String(unzipped(texts)).split('\n'),
  };
}

test('every guarantee of every judge has its advice, and an unknown one has none', () => {
  const lacking = (judge, guarantee) => !adviceFor(judge, { guarantee, anomaly: 'unheard-of' });
  expect(judges.flatMap((judge) => judge.guarantees.filter((name) => lacking(judge, name)))).toEqual([]);
  expect(lacking(judges[0], 'unheard-of')).toBe(true);
});

test("a picture of two owners shows the judge's overlap, though both leases outlast the history", async () => {
  const history = historyOf(
    [
      call(0, 5, 0, 'acquire', 'p', { owner: 'a', ttlMs: 1000 }),
      call(200, 205, 1, 'acquire', 'p', { owner: 'b', ttlMs: 1000 }),
    ].flat(),
  );
  const { violations, chart, whole } = await built(history, 'ownership');
  const [{ headline, picture }] = violations;
  expect(headline).toContain('785 ms');
  const [a, b] = picture.rows.map(({ bars }) => bars.at(-1));
  expect(picture.bands).toEqual([{ kind: 'overlap', text: 'two owners, 785 ms', from: b.from, to: a.to }]);
  expect(a.to).toBeLessThan(b.to);
  expect(chart.keys[0].overlaps).toEqual([{ from: 205e6, to: 990e6, holders: ['a', 'b'] }]);
  expect(whole.to).toBe(990e6);
});

test('the numbers of a story are those of its picture, and a fault has none', async () => {
  const [{ story, picture }] = (await built(dualOwnership(), 'ownership')).violations;
  expect(story.map(({ who, step }) => [who, step])).toEqual([
    ['a', 1],
    ['', undefined],
    ['b', 2],
    ['a', 3],
  ]);
  expect(picture.rows.map(({ label, pins }) => [label, pins.map(({ step }) => step)])).toEqual([
    ['a', [1, 3]],
    ['b', [2]],
  ]);
});

test('a handover is no takeover, and neither is an overlap', async () => {
  const lease = (owner) => ({ owner, ttlMs: 100 });
  const { figures, chart } = await built(
    historyFrom(
      call(0, 5, 0, 'acquire', 'p', lease('a')),
      call(10, 15, 0, 'release', 'p', lease('a')),
      call(20, 25, 1, 'acquire', 'p', lease('b')),
      call(200, 205, 0, 'acquire', 'p', lease('c')),
      call(210, 215, 2, 'acquire', 'q', lease('d')),
    ),
    'ownership',
  );
  expect(figures.map(({ figure, label }) => `${figure} ${label}`).slice(1)).toEqual([
    '1 key contended',
    '1 takeover',
    '0 faults',
  ]);
  expect(chart.keys.flatMap(({ overlaps }) => overlaps)).toEqual([]);
});

test('leases are charted among operations of other kinds', async () => {
  const history = historyFrom(
    call(0, 1, 0, 'start', null, 'a'),
    call(2, 3, 0, 'acquire', 'p', { owner: 'a', ttlMs: 9 }),
  );
  const judge = judges.find(({ name }) => name === 'standby-lock');
  const { legend } = await sectionOf({ history, record: savedRun().record, judge }, Infinity);
  expect(legend.chart.keys[0].terms.map(({ holder }) => holder)).toEqual(['a']);
});

test('recovery is measured from the healing, and a refusal is no error', async () => {
  const { load } = await built(
    historyFrom(
      ...writes(60),
      fault(600, 1000, 'n1 was cut off'),
      call(700, 710, 0, 'cas', 'k0', [-1, 0], { type: 'fail', error: 'mismatch' }),
      call(900, 1200, 1, 'read', 'k0', null, { type: 'info', error: 'timed out' }),
      call(990, 1100, 2, 'write', 'k0', 1),
      call(1290, 1300, 0, 'write', 'k0', 2),
    ),
  );
  expect(load.recoveries).toEqual([{ errors: 1, outage: 500e6, firstSuccess: 300e6, lastError: 200e6 }]);
  expect(load.medianMs[0]).toBe(4);
  expect(load.perSecond.ok[0]).toBeCloseTo(100);
});

test('a history past its allowance is thinned and says so, but keeps its violation', async () => {
  const history = historyFrom(...writes(20_000), call(100_005, 100_006, 3, 'read', 'k0', null, { value: 'invented' }));
  const { columns, omissions, violations } = await built(history, undefined, 500);
  expect(columns.call.length).toBeLessThan(5000);
  expect(omissions).toEqual([expect.stringContaining('of the 20,001 operations')]);
  expect([...columns.call]).toEqual(expect.arrayContaining(violations[0].operations));
  expect(columns.call.at(-1)).toBeGreaterThan(39_000);
});

test('long values are cut and bulky ones left out, but never in a violation', async () => {
  const invented = 'x'.repeat(500);
  const read = call(5, 6, 3, 'read', 'k0', null, { value: invented });
  const long = await built(historyFrom(...writes(10, (n) => `${n}`.repeat(500)), read));
  expect(long.omissions).toEqual([expect.stringContaining('cut at 240 characters')]);
  const bulky = await built(
    historyFrom(...writes(8000, (n) => createHash('sha512').update(`${n}`).digest('hex')), read),
  );
  expect(bulky.omissions).toEqual([expect.stringContaining('would not fit')]);
  expect(bulky.texts.at(-1)).toBe('write …');
  for (const { texts } of [long, bulky]) expect(texts).toContain(`read → "${invented}"`);
});

test('the processes of one client bear its name', async () => {
  const history = historyFrom(...[0, 1, 2, 4].map((process) => call(process, process + 0.5, process, 'write', 'k', 1)));
  const { legend } = await sectionOf(
    { history, record: { ...savedRun().record, clients: 2, guarantees: [] } },
    Infinity,
  );
  expect(legend.clients).toEqual(['c0', 'c0 events', 'c1']);
});

test('a history without times is laid out by its events', async () => {
  const events = writes(3)
    .flat()
    .map((event) => ({ ...event, time: undefined }));
  const { timed, columns } = await built(historyOf(events));
  expect({ timed, start: [...columns.start] }).toEqual({ timed: false, start: [0, 2, 4] });
});
