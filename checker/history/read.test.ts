import { gzipSync } from 'node:zlib';
import { parseEDNString } from 'edn-data';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { randomSource } from '../../bench/make-history.mjs';
import { check } from '../check.ts';
import { EdnParser } from './formats/edn-parser.ts';
import { BadHistory } from './history.ts';
import { judges } from '../../runner/catalogue.ts';
import { parseHistory, readHistory } from './read.ts';
import { done, jsonl } from '../testing/script.ts';

const events = [
  ...done(0, 'write', 'é😀'),
  { process: 'nemesis', type: 'info', f: 'start', value: null },
  ...done(1, 'cas', [1, 2], { type: 'fail', error: 'mismatch' }),
  ...done(0, 'read', 'é😀'),
];

function edn(value) {
  if (Array.isArray(value)) return `[${value.map(edn).join(' ')}]`;
  if (value === null || typeof value !== 'object') return value === null ? 'nil' : JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([name, field]) => `:${name} ${edn(field)}`)
    .join(', ')}}`;
}

const keyworded = (event) => edn(event).replace(/(:type|:f|:error|:process) "(\w+)"/g, '$1 :$2');
const logLine = ({ process, type, f, value, error }) =>
  `${process === 'nemesis' ? ':' : ''}${process}\t:${type}\t:${f}\t${edn(value)}${error ? `\t:${error}` : ''}\n`;

const forms = {
  'JSON Lines': jsonl,
  'a JSON array': (events) => `${JSON.stringify(events, null, 2)}\n`,
  "jq's output": (events) => events.map((event) => `${JSON.stringify(event, null, 2)}\n`).join(''),
  'EDN by line': (events) => events.map((event) => `${keyworded(event)}\n`).join(''),
  'an EDN list': (events) =>
    `; note\n(${events.map((event) => `#jepsen.history.Op${keyworded(event)}`).join(' ; why\n #_{:a 1} ')})\n`,
  'an old log': (events) =>
    events
      .map((event) => `INFO  jepsen.util - ${logLine(event)}INFO  jepsen.core - something\nelse is ok here\n`)
      .join(''),
  'a new log': (events) =>
    events.map((event) => `[2024-01-01 10:00:00,000] worker 0 - jepsen.print ${logLine(event)}`).join(''),
  'history.txt': (events) => events.map(logLine).join(''),
};

const outline = ({ operations, marks }) => ({
  marks,
  operations: operations.map((operation) => ({ ...operation, line: 0 })),
});
const expected = outline(parseHistory(jsonl(events)));

async function* inPieces(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

describe.for(Object.entries(forms))('%s', ([, write]) => {
  const text = write(events);

  test.for([
    ['as it is', text],
    ['with a byte-order mark', `\ufeff${text}`],
    ['with CRLF', text.replaceAll('\n', '\r\n')],
    ['with blank lines', `\n \n${text.replaceAll('\n', '\n\n')}`],
    ['with OK', text.replace(/\bok\b/g, 'OK')],
    ['with ":ok"', text.replaceAll('"ok"', '":ok"')],
    ['with extra fields', write(events.map((event) => ({ node: { name: 'n1' }, ...event })))],
  ])('reads the same %s', ([, variant]) => {
    const history = parseHistory(variant);
    expect(outline(history)).toEqual(expected);
    expect(history.warnings).toEqual([]);
  });

  test('reads the same in pieces of any size, and gzipped', async () => {
    const long = write(Array.from({ length: 40 }, () => events).flat());
    for (const size of [1, 7, 5000]) {
      for (const bytes of [Buffer.from(long), gzipSync(long)]) {
        expect(await readHistory(inPieces(bytes, size))).toEqual(parseHistory(long));
      }
    }
  });

  test('cut off anywhere in its last event, keeps the rest but cannot pass', async () => {
    const end = text.lastIndexOf('é');
    for (let cut = end - 8; cut <= end + 1; cut++) {
      const history = parseHistory(text.slice(0, cut));
      const { operations, warnings } = history;
      expect((await check(history, judges[0])).reasons).toEqual([expect.stringMatching(/cut off/)]);
      expect(operations.map(({ outcome }) => outcome)).toEqual(['ok', 'fail', 'info']);
      expect(warnings).toEqual([expect.stringMatching(/cut off/)]);
    }
  });

  test('damaged at random, ends in a verdict or a message with a line', async () => {
    const random = randomSource(text.length);
    const below = (n) => Math.floor(random() * n);
    const bits =
      '{ } [ ] ( ) " \\ : , ; # \n \t \0 0 - . e #_ #{ null nil 1e999 99999999999999999999 txn __proto__'.split(' ');
    for (let tries = 0; tries < Number(process.env.HISTORIES ?? 4000) / 4; tries++) {
      let damaged = text;
      for (let cuts = 1 + below(3); cuts > 0; cuts--) {
        const [at, from] = [below(damaged.length), below(damaged.length)];
        const patch = [bits[below(bits.length)], '', damaged.slice(from, from + below(30))][below(3)];
        damaged = damaged.slice(0, at) + patch + damaged.slice(at + below(2) * below(12));
      }
      const ending = await (async () => check(parseHistory(damaged), judges[below(2) * below(4)]))().catch(
        (error) => error,
      );
      if (ending instanceof Error)
        expect(ending instanceof BadHistory && ending.line > 0, ending.stack + damaged).toBe(true);
      else expect(['pass', 'violation', 'inconclusive']).toContain(ending.verdict);
    }
  });
});

const call = '{"process":0,"type":"invoke","f":"read"}\n';
const ednCall = '{:process 0 :type :invoke :f :read}\n';

test.for([
  [`${call}\n{"process":1,"type":"ok","f":"read"}\n`, 3, /without a call/],
  [call + call, 2, /calls again while its call on line 1 is open/],
  [`${call}{"process":0,"type":"ok","f":"write"}\n`, 2, /returns from a call of "read"/],
  [`${call}{"process":0,"type":"ok","f":"read","key":1}\n`, 2, /has the key 1/],
  [`${call}{"process":0,"type":"done","f":"read"}\n`, 2, /invoke, ok, fail or info/],
  [`${call}{"type":"ok","f":"read"}\n`, 2, /has no "process"/],
  [`${call}{"process":0,"ty\n${call}`, 2, /not valid JSON/],
  [`# exported\n${call}`, 1, /expected an event in braces, but found "# exported/],
  [`${call}[]\n`, 2, /expected an event/],
  [`${call}{"value":${'['.repeat(100_000)}${']'.repeat(100_000)}}\n`, 2, /nest more than 100 deep/],
  [`${call}{"value":"${'x'.repeat(2 ** 24)}"}\n`, 2, /longer than 16 MiB/],
  [`${call}{"value":1e9999}\n`, 2, /more than 1000 digits/],
  [`${call}{"process":1,"type":"invoke","f":"write","value":"\ufffd"}\n`, 2, /not UTF-8/],
  [`[\n${call.replace('}', '')},${call}`, 2, /never closed/],
  [`[${call}]\n${call}`, 3, /nothing after the array/],
  [`${ednCall}{:value ${'['.repeat(100_000)}`, 2, /nest more than 100 deep/],
  [`${ednCall}{:value ${'#_'.repeat(100_000)}`, 2, /nest more than 100 deep/],
  [`${ednCall}${'{'.repeat(40)}"a" 1${'} 1'.repeat(39)}}`, 2, /key is longer than/],
  [`${ednCall}{:process 0 :type}\n`, 2, /key without a value/],
  [ednCall.replace('}', '') + ednCall, 1, /never closed/],
  ['0\t:invoke\t:write\t[1\n0\t:ok\t:write\t1\n', 1, /incomplete/],
  ['0 :invoke :read nil\n[:a 1] :invoke :read nil\n', 2, /incomplete/],
  [`${ednCall}{:value 2r12}\n`, 2, /not a number/],
  [`; note\r${ednCall}`, 1, /CR alone/],
  ['process,type,f\n0,invoke,read\n', 1, /not a history/],
  [Buffer.from(`\ufeff${call}`, 'utf16le').toString(), 1, /UTF-8/],
])('bad input is refused with its line (%#)', ([text, line, message]) => {
  expect(() => parseHistory(text)).toThrow(expect.objectContaining({ line, message: expect.stringMatching(message) }));
});

const long = jsonl(Array.from({ length: 50 }, (_, n) => done(0, 'write', n)).flat());

test.for([
  ['values', jsonl(events).replaceAll('"value"', '"val"'), /has a "value", but events have "val"/],
  [
    'results',
    `${long}${call}{"process":0,"type":"ok","f":"read","wert":3}\n${long}`,
    /no "read" has a "value".*"wert"/,
  ],
  ['results beside nil', `${ednCall}{:process 0 :type :ok :f :read :value nil :result 3}`, /"result"/],
  ['keys', long.replaceAll('"f"', '"Key":"a","f"'), /no event has a "key", but events have "Key"/],
])('%s under another name are refused', ([, text, message]) => {
  expect(() => parseHistory(text)).toThrow(message);
});

test('a field that cannot be the value is ignored', () => {
  const text = jsonl([...done(0, 'acquire', undefined), ...done(0, 'read', 1), ...done(0, 'read', undefined)]);
  expect(parseHistory(text.replaceAll('"f"', '"latency":3,"f"')).operations).toHaveLength(3);
});

const timed = (times) =>
  jsonl(times.map((time, n) => ({ time, process: n >> 1, type: n % 2 ? 'ok' : 'invoke', f: 'read' })));

test.for([
  [[5, 6, 1, 2], 3],
  [[0, 500e9, 498e9, 501e9], 3],
  [['05.5', '06', '01', '02'].map((second) => `2026-03-01T10:00:${second}Z`), 3],
])('times that go back, as in %j, are refused', ([times, line]) => {
  expect(() => parseHistory(timed(times))).toThrow(
    expect.objectContaining({ line, message: expect.stringMatching(/joined/) }),
  );
});

test('times that go back by milliseconds change nothing', () => {
  expect(parseHistory(timed([1e9, 2e9, 2e9 - 5e6, 3e9])).operations).toMatchObject([{ return: 1 }, { call: 2 }]);
});

test('a last read without its line break is cut off only if the history has a longer number', () => {
  const log = (written) => `0 :invoke :write ${written}\n0 :ok :write ${written}\n0 :invoke :read nil\n0 :ok :read 12`;
  expect([12, 123].map((written) => parseHistory(log(written)).cutShort)).toEqual([undefined, expect.any(String)]);
});

test('a time may be text, and a log may be coloured', () => {
  expect(parseHistory(call.replace('}', ',"time":"12"}')).operations[0].calledAt).toBe(12);
  const coloured = forms['a new log'](events).replace(/.+/g, '\x1b[32m$&\x1b[0m');
  expect(outline(parseHistory(coloured))).toEqual(expected);
});

test.for([':reader', 'reader', '"reader"'])('a log may name a process %s', (name) => {
  for (const prefix of ['', 'INFO  jepsen.util - ']) {
    const text = [`0 :invoke :write 1`, `${name} :invoke :read nil`, `${name}\t:ok\t:read\t1`].map(
      (line) => `${prefix}${line}\n`,
    );
    expect(parseHistory(text.join('')).operations[1]).toMatchObject({ process: 'reader', outcome: 'ok', output: 1 });
  }
});

test('in a log, an event without the logger counts, unless another message quotes it', () => {
  const history = parseHistory(
    'INFO jepsen.util - 0 :invoke :read nil\n0 :ok :read 1\nINFO jepsen.core - quoting\n9 :invoke :read nil\n',
  );
  expect(history.operations).toMatchObject([{ outcome: 'ok' }]);
  expect(history.warnings).toEqual([expect.stringMatching(/line 4 looks like an event/)]);
});

test('damaged gzip is refused', async () => {
  await expect(readHistory(inPieces(gzipSync(jsonl(events)).subarray(0, 40), 9))).rejects.toThrow(
    /gzip data is damaged/,
  );
});

test.for(['', '\n \n', '[]', '; nothing\n()'])('%j is an empty history, which proves nothing', async (text) => {
  expect(await check(parseHistory(text), judges[0])).toMatchObject({
    verdict: 'inconclusive',
    reasons: ['the history is empty'],
  });
});

test.for([
  ['42.0', 42],
  ['9007199254740993', 9007199254740993n],
  ['9007199254740993.0', 9007199254740993n],
  ['-1e21', -(10n ** 21n)],
  ['["9007199254740993 \\" 1", 9007199254740993, 0.5]', ['9007199254740993 " 1', 9007199254740993n, 0.5]],
])('the number in %s is read exactly', ([text, value]) => {
  for (const line of [
    call.replace('}', `,"value":${String(text)}}`),
    ednCall.replace('}', ` :value ${String(text)}}`),
  ]) {
    expect(parseHistory(line).operations[0].input).toEqual(value);
  }
});

test.for([
  ['#{3 1 2}', [1, 2, 3]],
  ['#inst "2020-01-01"', '2020-01-01'],
  ['(1N 2.5M 1/3 \\a \\newline \\) sym :ns/key ##Inf)', [1, 2.5, '1/3', 'a', '\n', ')', 'sym', 'ns/key', '##Inf']],
  ['{1 2, [3] "; \\u00e9\\n"}', { 1: 2, '[3]': '; é\n' }],
  ['#:a{:b 1}', { 'a/b': 1 }],
  ['[#_ #_ 1 2 #object[java.lang.Object 0x1f "x"]]', [['java.lang.Object', 31, 'x']]],
  [
    '(0x1F -0X1f 2r11111 36rV 037 31N 62/2 2/4 0xFFFFFFFFFFFFFFFF)',
    [31, -31, 31, 31, 31, 31, 31, '1/2', 2n ** 64n - 1n],
  ],
])('EDN: %s', ([text, value]) => {
  expect(new EdnParser(text, 1, true).value()).toEqual(value);
});

test('EDN is read as edn-data reads it', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.integer(), fc.boolean(), fc.constant(null), fc.stringMatching(/^[a-z ;,[\]{}]*$/)),
      fc.array(tie('value')),
      fc.dictionary(fc.stringMatching(/^k[a-z]{0,5}$/), tie('value')),
    ),
  }));
  const agree = (value) => {
    expect(new EdnParser(edn([value]), 1, true).value()).toEqual(
      parseEDNString(edn([value]), { mapAs: 'object', keywordAs: 'string' }),
    );
  };
  fc.assert(fc.property(value, agree), { seed: 1, numRuns: 300 });
});
