import { expect, test } from 'vitest';
import { parseColumnNames } from './columns.ts';
import { logOfFiles } from './testing/logs.ts';
import { zoneNamed } from './times.ts';

const read = (text, { columns, zone } = {}) =>
  logOfFiles([text], { columns: columns && parseColumnNames(columns), zone: zone && zoneNamed(zone) });
const termsIn = async (text, format) =>
  (await read(text, format)).terms.map(({ owner, start, end }) => [owner, start, end]);

const at = (time) => `2026-03-25T${time}Z`;
const [first, second, third] = [at('10:00:00'), at('10:05:00'), at('10:05:08')];
const us = (iso) => Date.parse(iso) * 1000;
const clean = `node,start,end\na,${first},${second}\nb,${third},\n`;
const events = [
  { Timestamp: third, Pod: 'b', Event: 'became leader' },
  { Timestamp: second, Pod: 'a', Event: 'LEADERSHIP_LOST' },
  { Timestamp: first, Pod: 'a', Event: 'Acquired' },
];

test.for([
  ['clean', clean],
  ['with semicolons and quotes', clean.replace(/[^,\n]+/g, '"$&"').replaceAll(',', ';')],
  ['with tabs, CRLF and a byte-order mark', `\ufeff${clean.replaceAll(',', '\t').replaceAll('\n', '\r\n')}`],
  ['with a title and empty rows', `sep=,\n"Leaders" of node 1, März,,\n\n${clean.replaceAll('\n', '\n,,\n\n')}`],
  ['with other names', clean.replace('node,start,end', 'Host Name,acquiredAt,RELEASED_AT')],
  ['with NULL, and a row that is short', clean.replace(/,\n$/, ',NULL\n').replace('end', 'end,note')],
  ['with comments', clean.replace('\nb', '\n#note\n# c,1,2\nb')],
  ['joined from two files', clean.replace('\nb', '\nnode,start,end\nb')],
  [
    'as psql prints it',
    ` node | start | end\n------+------+----\n a | ${first} | ${second}\n b | ${third} |\n(2 rows)\n`,
  ],
  ['as events in JSON Lines', events.map((event) => JSON.stringify(event)).join('\n')],
  ['as events in a wrapped array', JSON.stringify({ rows: events }, null, 2)],
  [
    'as terms in JSON',
    JSON.stringify([
      { owner: 'b', start: us(third) },
      { owner: 'a', start: first, end: us(second) / 1e6 },
    ]),
  ],
])('a log reads the same %s', async ([, text]) => {
  expect(await termsIn(text)).toEqual([
    ['a', us(first), us(second)],
    ['b', us(third), undefined],
  ]);
});

test('a key that is spelled in two ways is one key, with a warning', async () => {
  const { terms, history } = await read(`node,key,start,end\na,job,${first},\nb,JOB,${second},`);
  expect(terms.map(({ key }) => key)).toEqual(['job', 'job']);
  expect(history.warnings).toEqual(['"JOB" on line 3 was taken for "job"']);
});

test('--columns names other columns and events', async () => {
  const text = `wann,wer,node,was\n${first},a,n1,up\n${first},b,n1,boot\n${second},a,n1,down\n`;
  const columns = 'time=wann,who=wer,event=was,start=up,end=down,ignore=boot';
  expect(await termsIn(text, { columns })).toEqual([['a', us(first), us(second)]]);
  expect(() => parseColumnNames('colour=x')).toThrow(/ROLE=NAME/);
});

test('a loss and a win at one time are read in the order that fits, whatever the order of the rows', async () => {
  const rows = [`${first},a,gained`, `${second},a,gained`, `${second},a,lost`, `${third},a,lost`, `${third},a,lost`];
  for (const some of [rows, rows.toReversed()]) {
    expect(await termsIn(`time,node,event\n${some.join('\n')}`)).toEqual([
      ['a', us(first), us(second)],
      ['a', us(second), us(third)],
    ]);
  }
});

test.for([
  ['2026-03-25 14:05:06.5'],
  ['2026-03-25T15:05:06,500+01:00'],
  ['2026-03-25 09:05:06.500000000 -0500 EST m=+0.1'],
  ['2026-03-25 15:05:06.5+01'],
  ['2026-03-25T15:05:06.5[Europe/Berlin]'],
  ['2026-03-25 10:05:06.5 America/New_York'],
  ['20260325T140506.5Z'],
  ['2026/03/25 14:05:06.5 UTC'],
  ['3/25/26 2:05:06.5 PM'],
  ['25/03/2026 14:05:06.5'],
  ['25.03.2026, 14:05:06.5'],
  ['25/Mar/2026:14:05:06.5 +0000'],
  ['Wed, 25 Mar 2026 14:05:06.5 GMT'],
  ['Wed Mar 25 14:05:06.5 UTC 2026'],
  ['March 25th, 2026 at 2:05:06.5 pm'],
  ['Mar 25, 2026, 2:05:06.5\u202fPM'],
  ['Mar 25, 2026 @ 14:05:06.500'],
  ['1774447506.5'],
  ['1774447506500'],
  ['1774447506500000'],
  ['1774447506500000000'],
  ['2026-03-25 15:05:06.5', 'Europe/Berlin'],
  ['2026-03-25 19:35:06.5', '+05:30'],
])('the time %s is read', async ([time, zone]) => {
  expect((await termsIn(`node;start;end\na;${time};`, { zone }))[0][1]).toBe(us(at('14:05:06.500')));
});

test('a day on which the clocks change is read by the offset of each time', async () => {
  const terms = await termsIn('node,start,end\na,2026-10-25 01:30,2026-10-25 03:30', { zone: 'Europe/Berlin' });
  expect(terms).toEqual([['a', us('2026-10-24T23:30Z'), us('2026-10-25T02:30Z')]]);
});

test('two-digit years are refused where they seem to come first', async () => {
  await expect(read('node,start,end\na,26-03-01,26-04-05')).rejects.toThrow('the year could come first or last');
  expect(await termsIn('node,start,end\na,31/12/25,01/01/26')).toEqual([['a', us('2025-12-31'), us('2026-01-01')]]);
});

test('a header that names the unit of its numbers is believed', async () => {
  expect(await termsIn('node,start_ms,endMs\na,5,45000.5')).toEqual([['a', 5000, 45_000_500]]);
});

test('a row whose first field is only "#" is data', async () => {
  expect(await termsIn(`ticket,node,start,end\n#,a,${first},`)).toEqual([['a', us(first), undefined]]);
});

test('a stray quote that swallows a row gets a warning, and a note of two lines gets none', async () => {
  const warningsOf = async (rows) => (await read(`node,start,note,end\n${rows}`)).history.warnings;
  expect(await warningsOf(`a,${first},"oops,${second}\nb,${third},5",`)).toEqual([expect.stringContaining('line 2')]);
  expect(await warningsOf(`a,${first},"one,\ntwo",`)).toEqual([]);
});

test('one date that is not ambiguous settles the others', async () => {
  expect(await termsIn('node,start,end\na,01/03/2026,25/03/2026')).toEqual([['a', us('2026-03-01'), us('2026-03-25')]]);
});

test.for([
  ['c,01/03/2026 10:00Z,', /day or the month/],
  ['c,2026-03-25 11:00,', /line 2 has a zone, but one on line 5 has none/],
  ['c,2026-10-25 02:30,', /happened twice/, 'Europe/Berlin'],
  ['c,2026-03-29 02:30,', /never happened/, 'Europe/Berlin'],
  ['c,2026-03-25 11:00 IST,', /several meanings/],
  ['c,2026-02-30T10:00Z,', /not a time/],
  ['c,2026-03-25T25:00Z,', /not a time/],
  ['c,1.77445E+12,', /not a time/],
  ['c,,', /not a time/],
  ['######,######,######', /not a time/],
  ['c,202603251000,', /a date or a number/],
  ['c,46106.5,', /spreadsheet/],
  [`c,0,${first}`, /decades apart/],
  [`c,0001-01-01T00:00:00Z,${first}`, /decades apart/],
  [`c,${second},${first}`, /before it starts/],
  [`,${first},`, /no "who"/],
  [`c\ufffd,${first},`, /not UTF-8/],
  [`#general,${first},${second}`, /a comment or data/],
  [`c,${first},,more`, /4 fields/],
  [`"c,${first},`, /never closed/],
  [`c,${'1'.repeat(1000)},`, /not a time/],
])('the row %s is refused with its line', async ([row, message, zone]) => {
  await expect(read(`${clean}\n${row}\n`, { zone })).rejects.toThrow(
    expect.objectContaining({ line: 5, message: expect.stringMatching(message) }),
  );
});

test.for([
  ['# exported\n{"node":"a"}\n', 1, /found "# exported/],
  ['node,start,bis\n', 1, /--columns end=NAME/],
  ['title\nnode,pod,start,end\n', 2, /both "node" and "pod"/],
  [`time,node,event\n${first},a,not leader\n`, 2, /"not leader" is not known/],
  [`time,node,event\n${first},a,election started\n`, 2, /"election started" is not known/],
  [Buffer.from(`\ufeff${clean}`, 'utf16le'), 1, /not UTF-8/],
  [Buffer.from(clean, 'utf16le'), 1, /not UTF-8/],
])('%j is refused', async ([text, line, message]) => {
  await expect(read(text)).rejects.toThrow(expect.objectContaining({ line, message: expect.stringMatching(message) }));
});

const numbered = (count, spell) => Array.from({ length: count }, (_, n) => spell(n)).join();

test.for([
  ['a long cell', `${clean}${'c'.repeat(2 ** 20)},${first},\n`, 4, /longer than 256 KiB/],
  ['a long quoted cell of short lines', `${clean}"${'c\n'.repeat(2 ** 19)}",${first},\n`, 4, /longer than 256 KiB/],
  ['a long row of empty cells', `${clean}c${','.repeat(2 ** 20)}\n`, 4, /longer than 256 KiB/],
  ['a file of blank lines', clean + '\n'.repeat(2 ** 20), 50_008, /lines are not rows/],
  ['many columns', `node,start,end,${numbered(1000, (n) => `c${n}`)}\n`, 1, /more than 1000 columns/],
  ['many fields in JSON', `{"node":"a"}\n{${numbered(1000, (n) => `"c${n}":1`)}}`, 2, /more than 1000 columns/],
])('%s is refused at its limit', async ([, text, line, message]) => {
  await expect(read(text)).rejects.toThrow(expect.objectContaining({ line, message: expect.stringMatching(message) }));
});

test.for([
  `${clean}c,2026-03-25`,
  `{"node":"a","start":"${first}","end":null}\n{"node":"b","start":"${third}"}\n\n{"node":"c","st`,
])('a log that is cut off in its last row says so: %j', async (text) => {
  expect(await read(text)).toMatchObject({
    terms: { length: 2 },
    history: { cutShort: expect.stringMatching(/line 4/) },
  });
});

test('a term may begin in one file and end in another', async () => {
  const { terms } = await logOfFiles([`time,node,event\n${second},A,lost\n`, '', JSON.stringify(events[2])]);
  expect(terms).toMatchObject([{ owner: 'A', start: us(first), end: us(second), file: { name: '2.log' } }]);
});

test.for([
  [`node,key,start,end\nc,k,${first},\n`, /only one has a column for the key/],
  ['node,start,end\nc,2026-03-25 10:00,\n', /line 2 of 0.log has a zone, but one on line 2 of 1.log has none/],
  ['node,start,end\nc,10.5,20.5\n', /line 2 of 0.log are decades apart/],
  ['node,start_ms,end_ms\nc,10500,20500\n', /decades apart/],
])('files that do not fit together are refused: %j', async ([text, message]) => {
  await expect(logOfFiles([clean, text])).rejects.toThrow(message);
});

test('a file whose header is not known is refused, also beside a good one', async () => {
  await expect(logOfFiles([clean, `wer,von,bis\nc,${first},${third}\n`])).rejects.toThrow(/1.log .* no table/);
});
