import { expect, test } from 'vitest';
import { parseColumnNames } from '../columns.ts';
import { logOfFiles } from '../testing/logs.ts';
import { zoneNamed } from '../times.ts';
import { judgeLeaderLog } from '../unused-columns.ts';

const origin = Date.parse('2026-03-01T10:00:00Z');
const iso = (seconds) => new Date(origin + 1000 * seconds).toISOString();
const nano = (seconds) => iso(seconds).replace('Z', '000000Z');
const klog = (seconds, text, pid = 1) => `I0301 ${nano(seconds).slice(11, 26)} ${pid} leaderelection.go:1] ${text}`;
const patterns = { won: 'won', lost: 'lost' };
const withWork = { ...patterns, work: 'wrote' };

const read = (files, { columns, zone, ...format } = {}, ...pieceBytes) =>
  logOfFiles(
    files,
    { ...format, columns: columns && parseColumnNames(columns), zone: zone && zoneNamed(zone) },
    ...pieceBytes,
  );
const seconds = (time) => time && (time / 1000 - origin) / 1000;
const termsIn = async (...given) =>
  (await read(...given)).terms.map(({ owner, start, end }) => [owner, seconds(start), seconds(end)]);
async function verdictOf(files, { openTerms, permits, ...format }) {
  const { result } = judgeLeaderLog(await read(files, format), { skewMs: 100, openTerms, permits });
  return `${result.guarantees[0].status}: ${result.guarantees[0].reason ?? result.violations[0]?.headline}`;
}
/** Plain logs, in which each of `1.5:won` is a line. */
const plain = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, text]) => [
      name,
      `${String(text)} `.replace(/([\d.]+):(\S+) /g, (_, at, what) => `${iso(at)} ${what.replaceAll('+', ' ')}\n`),
    ]),
  );

const docker = (at, log, stream = 'stderr') => JSON.stringify({ log, stream, time: nano(at) });
const long = 'x'.repeat(2 ** 14);

// prettier-ignore
test.for([
  ['plain text', (at, text) => `${iso(at).replace('T', ' ').replace('.', ',').replace('Z', '')} INFO: ${text}`],
  ['colours', (at, text) => `\x1b[2m${iso(at)}\x1b[0m ${text[0]}\x1b[1m${text.slice(1)}\x1b[0m`],
  ['CRLF', (at, text) => `${iso(at)} ${text}\r`],
  ['klog', klog],
  ['logfmt', (at, text) => `until=${iso(99)} ts=${iso(at)} msg="${text}" ms=${at}`],
  ['JSON', (at, text) => JSON.stringify({ until: iso(99), ts: origin / 1000 + at, msg: text })],
  ["Docker's wrapping", (at, text) => docker(at, `${iso(99)} ${text}\n`)],
  ["Docker's parts", (at, text) => [docker(at, long + text[0]), docker(at, 'other\n', 'stdout'), docker(99, `${text.slice(1)}\n`)].join('\n')],
  ["the CRI's parts", (at, text) => `${nano(at)} stderr P ${text[0]}\n${nano(at)} stdout F other\n${nano(99)} stderr F ${text.slice(1)}`],
  ["kubectl's timestamps", (at, text) => `${nano(at)} ${JSON.stringify({ time: iso(99), msg: text })}`],
])('a log reads the same with %s, in pieces of any size', async ([, line]) => {
  const text = [line(0.5, 'starting, März'), line(1.5, 'won'), '\tat Main.java:1', line(2.25, 'lost')].join('\n');
  for (const pieceBytes of [text.length > 2000 ? 999 : 7, 2 ** 19]) {
    expect(await termsIn({ 'a.log': text }, { patterns }, pieceBytes)).toEqual([['a.log', 1.5, 2.25]]);
  }
});

const json = (...lines) =>
  lines.map(([at, msg, fields]) => JSON.stringify({ time: iso(at), msg, ...fields })).join('\n');

// prettier-ignore
test.for([
  ['a group before a field', { f: json([1, 'a won', { pod: 'p' }]) }, ['a'], { patterns: { won: '(?<who>\\w) won' } }],
  ['a field before the prefix', { f: `[pod/p/c] ${json([1, 'won', { pod: 'a' }])}` }, ['a']],
  ['the prefix before the file', { f: `[pod/p/c] ${iso(1)} won` }, ['p']],
  ['the pod, if a sidecar campaigns', { f: `[pod/p/elector] ${iso(1)} won\n[pod/p/app] ${iso(2)} wrote` }, ['p'], { patterns: withWork }],
  ['the container, if two of a pod campaign', { f: `[pod/p/c] ${iso(1)} won\n[pod/p/d] ${iso(2)} won` }, ['p/c', 'p/d']],
  ['the same in the files of its two streams', plain({ 'a.err': '1:won', 'a.out': '2:wrote' }), ['a'], { patterns: withWork }],
  ['the pod and not its host', { f: json([1, 'won', { host: 'h', kubernetes: { pod_name: 'a' } }]) }, ['a']],
  ['the host and the process', { f: json([1, 'won', { hostname: 'h', pid: 1 }], [2, 'won', { hostname: 'h', pid: 2 }]) }, ['h/1', 'h/2']],
  ["syslog's header", { f: 'Mar  1 10:00:00 vm1 app[7]: won' }, ['vm1/7']],
  ['the containers on one host', { f: `[pod/p/c] ${json([1, 'won', { node: 'n' }])}\n[pod/q/c] ${json([2, 'won', { node: 'n' }])}` }, ['n/p', 'n/q']],
  ['a field that is chosen', { f: json([1, 'won', { pod: 'p', vm: 'a' }]) }, ['a'], { columns: 'who=vm' }],
  ['the file, if only some lines have a field', { f: json([1, 'won'], [2, 'lost', { node: 'b' }]) }, ['f']],
  ['the file, if work is about pods', { f: json([1, 'won'], [2, 'wrote', { pod: 'x' }], [3, 'wrote', { pod: 'y' }]) }, ['f'], { patterns: withWork }],
  ['the file, in klog', { f: klog(1, '"won" pod="x"') }, ['f']],
  ['a file that was rotated', plain({ 'a.log.1.gz': '1:won', 'a.log': '2:lost' }), ['a.log']],
])('the writer is %s', async ([, files, owners, format]) => {
  expect((await termsIn(files, Object.assign({ patterns }, format))).map(([owner]) => owner)).toEqual(owners);
});

const every = (step, from, to) =>
  Array.from({ length: (to - from) / step + 1 }, (_, nth) => `${from + nth * step}:wrote`).join(' ');
const workAlone = { patterns: { work: 'wrote' } };
const states = (word, from, to) => every(10, from, to).replaceAll('wrote', word);

// prettier-ignore
test.for([
  [/^held/, 'work inside its own terms', { a: '0:won 1:wrote 2:lost', b: '3:won 4:wrote' }],
  [/^held/, 'work after a loss, before the next win', { a: '0:won 2:lost 2.5:wrote', b: '3:won' }],
  [/^broken: two nodes led at once/, "one line in another's term", { a: '0:won 2:lost 5:wrote', b: '3:won 9:lost' }],
  [/^broken: two nodes led for 1.5 s/, "work that goes on into another's term", { a: `0:won 2:lost ${every(0.5, 2.5, 4.5)}`, b: '3:won' }],
  [/^broken/, 'work of a node that never won', { a: '5:wrote', b: '3:won 9:lost' }],
  [/^broken/, 'work around a short term, with no end logged', { a: '0:won 1:wrote 9:wrote', b: '3:won 4:lost' }],
  [/^inconclusive.*--skew/, "work just after another's win", { a: '0:won 2:lost 3.05:wrote', b: '3:won 9:lost' }],
  [/^inconclusive.*--skew/, "work just before another's loss", { a: '0:won 2:lost 8.95:wrote', b: '3:won 9:lost' }],
  [/^inconclusive.*--open-terms/, 'work whose win may be missing', { a: '0:won 1:lost 2:won', b: '60:wrote' }],
  [/^broken/, 'the same, if the other led on', { a: '0:won 1:lost 2:won', b: '60:wrote' }, { openTerms: 'leading' }],
  [/^held/, 'work within the permits', { a: '0:won 2:lost 5:wrote', b: '3:won 9:lost', c: '10:won' }, { permits: 2 }],
  [/^broken/, 'work beyond the permits', { a: '0:won 2:lost 5:wrote', b: '3:won 9:lost', c: '4:won 8:lost' }, { permits: 2 }],

  [/^held/, 'work alone that moves', { a: every(1, 0, 5), b: every(1, 6, 9) }, workAlone],
  [/^held/, 'work alone that moves back later', { a: `${every(1, 0, 5)} 30:wrote`, b: every(1, 6, 9) }, workAlone],
  [/^untested/, 'work of one node', { a: every(1, 0, 5), b: '1:idle' }, workAlone],
  [/^broken: two nodes led for 4.5 s/, 'work in turn', { a: every(1, 0, 9), b: every(1, 4.5, 12.5) }, workAlone],
  [/^broken/, 'three nodes in turn', { a: every(3, 0, 9), b: every(3, 1, 10), c: every(3, 2, 11) }, workAlone],
  [/^inconclusive.*only once/, 'one late line', { a: `${every(1, 0, 5)} 7:wrote`, b: '6:wrote 6.5:wrote' }, workAlone],
  [/^inconclusive.*--skew/, 'turns within the skew', { a: '0:wrote 1.02:wrote', b: '1:wrote 1.04:wrote' }, workAlone],
  [/^inconclusive.*ttl-ms/, 'slow turns, and no lease', { a: every(10, 0, 30), b: every(10, 5, 35) }, workAlone],
  [/^broken/, 'slow turns within the lease', { a: every(10, 0, 30), b: every(10, 5, 35) }, { ...workAlone, leaseMs: 15_000 }],
  [/^held/, 'turns that are slower than the lease', { a: every(10, 0, 30), b: every(10, 5, 35) }, { ...workAlone, leaseMs: 2000 }],
  [/^untested/, 'work alone under a semaphore', { a: every(1, 0, 9), b: every(1, 0.3, 9.3), c: '20:wrote' }, { ...workAlone, permits: 2 }],

  [/^inconclusive: the "work" pattern "wrote" matched no line/, 'a pattern that never matches', { a: '0:won 2:lost', b: '3:won' }],
  [/^inconclusive: no line says who/, 'the logs of all nodes joined', { a: '0:won 1:wrote 2:lost 3:won' }],
  [/^inconclusive.*two files at once/, 'one name in two files', { a: '0:won+host=h 5:lost+host=h', b: '1:wrote+host=h', c: '9:won+host=i' }],
  [/^inconclusive.*attempt failed/, 'a field that says so', { a: '0:won+result=ok 5:lost', b: '1:won+result=denied' }, { patterns }],
  [/^untested/, 'such lines left out', { a: '0:won+result=ok 5:lost', b: '1:won+result=denied' }, { patterns, columns: 'ignore=denied' }],
  [/^inconclusive.*"lock" may tell elections apart/, 'a field that may be the key', { a: '0:won+lock=x 5:lost+lock=x', b: '1:won+lock=y' }, { patterns }],
  [/^held/, 'a field that has one value', { a: '0:won+lock=x 5:lost', b: '6:won+lock=x' }, { patterns }],
  [/^held/, 'keys from a group', { a: '0:won+x 5:lost', b: '1:won+y', c: '6:won+x' }, { patterns: { won: 'won (?<key>.)', lost: 'lost' } }],

  [/^inconclusive.*attempt failed/, "a pattern that would also find client-go's lines", { a: '0:acquired 5:lost', b: '1:acquired+result=denied' }, { patterns: { won: 'acquired', lost: 'lost' } }],
  [/^held/, 'states that repeat', { a: `${states('won', 0, 40)} ${states('lost', 45, 95)}`, b: `${states('lost', 1, 41)} ${states('won', 50, 90)}` }, { patterns }],
  [/^broken: two nodes led for 20 s/, 'states that overlap', { a: `${states('won', 0, 40)} 45:lost`, b: states('won', 25, 95) }, { patterns }],
  [/^inconclusive.*--open-terms/, 'states that stop, as after a crash', { a: `${states('won', 0, 40)} 200:lost`, b: states('won', 70, 220) }, { patterns }],
  [/^held/, 'a standby that says so again and again', { a: '0:won 45:lost', b: `${states('lost', 1, 41)} 50:won` }, { patterns }],
  [/^inconclusive.*--open-terms/, 'wins after restarts', { a: '0:won 20:won 28:won 45:won 52:won 99:lost', b: '48:won' }, { patterns }],
  [/^inconclusive.*--open-terms/, 'wins after exits', { a: '0:won 40:won 80:won', b: '20:won 60:won' }, { patterns: { won: 'won' } }],
])('%s with %s', async ([verdict, , files, format]) => {
  expect(await verdictOf(plain(files), Object.assign({ patterns: withWork }, format))).toMatch(verdict);
});

test('work in whole seconds cannot show a handover within a second', async () => {
  const files = { a: '2026-03-01 10:00:04 wrote\n2026-03-01 10:00:05 wrote', b: '2026-03-01 10:00:05 wrote' };
  expect(await verdictOf(files, workAlone)).toMatch(/^inconclusive: times in steps of 1 s/);
});

const won = (at, pid) => klog(at, 'successfully acquired lease ns/x', pid);
const lost = (at) => klog(at, 'failed to renew lease ns/x: timed out');
const asks = (at) => klog(at, 'attempting to acquire leader lease ns/x...');
const zap = (at, text, hours = 0) => `${iso(at + 3600 * hours).slice(0, 19)}+0${hours}:00\tINFO\t${text}`;
const stops = (at) => klog(at, 'Stopping and waiting for leader election runnables');

// prettier-ignore
test.for([
  [/^held/, 'a loss', [asks(0), won(1), lost(5), klog(6, '"Leaderelection lost"')], [asks(2), won(9)]],
  [/^broken: two nodes led "ns\/x" for 3 s/, 'a late loss', [won(1), lost(5)], [won(2)]],
  [/^broken: two nodes led "ns\/x" for 1 s/, 'an exit long after the loss', [won(1), lost(5), klog(10, '"Leaderelection lost"')], [won(9)]],
  [/^held/, 'an exit after it has campaigned again', [won(1), lost(5), asks(6), stops(20)], [won(9)]],
  [/^held/, 'a term shorter than the step of its exit', [won(1.2), zap(1, 'Starting'), zap(1, 'leader election lost')], [won(9), zap(9, 'Starting')]],
  [/^inconclusive.*--open-terms/, 'a start that fails after a crash', [won(1), klog(15, 'starting manager'), stops(20)], [won(9)]],
  [/^inconclusive.*--open-terms/, 'the exit of another process', [won(1, 7), stops(20)], [won(9)]],
  [/^broken/, 'a late renewal', [won(1), klog(5, 'successfully renewed lease ns/x')], [won(2)]],
  [/^held/, 'a manager that is stopped', [won(1), stops(5), lost(9.5)], [won(9)]],
  [/^untested/, 'a standby that is stopped', [won(1)], [asks(2), stops(5)]],
  [/^held/, 'a restart before the next win', [won(1), asks(5), stops(20)], [won(9)]],
  [/^inconclusive.*--open-terms/, 'a restart after the next win', [won(1), asks(15), stops(20)], [won(9)]],
  [/^inconclusive.*two processes/, 'a loss after another has begun to campaign', [won(1), asks(2), lost(20)], [won(9)]],
  [/^held/, "another program's lease", [won(1), lost(5), `${iso(12)} Failed to renew lease for DFSClient`], [won(9)]],
  [/^broken/, 'JSON', [json([1, 'Successfully acquired lease', { lock: 'ns/x' }], [5, 'problem running manager', { error: 'leader election lost' }])], [json([2, 'successfully acquired lease ns/x\n'])]],
  [/^held/, 'klog beside zap, in another zone', [won(1), zap(-7199, 'Starting', 2), zap(-7195, 'leader election lost', 2)], [won(9), zap(-7191, 'Starting', 2)]],
  [/^broken: two nodes led "ns\/x" for 500 ms/, 'fine times beside coarse ones', [won(1), zap(1, 'Starting'), lost(9.5), zap(9, 'leader election lost')], [won(9), zap(9, 'Starting')]],
  [/^broken/, 'a late exit in that zone', [won(1), zap(-7199, 'Starting', 2), zap(-7180, 'leader election lost', 2)], [won(9), zap(-7191, 'Starting', 2)]],
])("client-go's lines are %s with %s", async ([verdict, , a, b]) => {
  expect(await verdictOf({ a: a.join('\n'), b: b.join('\n') }, {})).toMatch(verdict);
});

test.for([
  [/^held/, 'a standby that is stopped after a crash', [won(1), asks(5), klog(20, 'leader election lost')]],
  [/^broken: two nodes led "ns\/x" for 11 s/, 'a late exit', [won(1), lost(5), klog(20, 'leader election lost')]],
])("patterns for client-go's lines give %s with %s", async ([verdict, , a]) => {
  const patterns = { won: 'acquired lease', lost: 'election lost' };
  expect(await verdictOf({ a: a.join('\n'), b: won(9) }, { patterns })).toMatch(verdict);
});

test('work is of the lease of its own process', async () => {
  const other = (line) => line.replace('ns/x', 'ns/y');
  const a = [other(won(1)), klog(2, 'wrote'), stops(3), asks(3.5), won(4), lost(5), klog(10, 'wrote')];
  expect(await verdictOf({ a: a.join('\n'), b: won(9) }, workAlone)).toMatch(/^broken: two nodes led "ns\/x"/);
  await expect(read([a.toSpliced(2, 2).join('\n')], workAlone)).rejects.toThrow(/whether it is of "ns\/y" or "ns\/x"/);
});

const on = (day, text) => `I${day} 10:00:00.000000 1 a.go:1] ${text}\n`;

test.for([
  ['the new year', { a: on('0101', 'won'), b: on('1231', 'won') }, ['2025-12-31', '2026-01-01']],
  [
    'a term of eight months',
    { a: on('0906', 'won'), b: on('0105', 'won') + on('0905', 'lost') },
    ['2025-01-05', '2025-09-06'],
  ],
  ['a leap day', { a: on('0229', 'won'), b: on('0301', 'won') }, ['2024-02-29', '2024-03-01']],
  ['a time that has a year', { a: on('1231', 'won'), b: '2020-01-01 10:00:00 won' }, ['2019-12-31', '2020-01-01']],
])('times without a year are put in order across %s', async ([, files, days]) => {
  const { terms } = await read(files, { patterns });
  expect(terms.map(({ start }) => new Date(start / 1000).toISOString().slice(0, 10))).toEqual(days);
});

test('--zone is that of klog', async () => {
  expect(await termsIn({ a: klog(3601, 'won') }, { patterns, zone: 'Europe/Berlin' })).toEqual([['a', 1, undefined]]);
});

// prettier-ignore
test.for([
  [{ a: 'starting\nwon' }, /has no time/, 2],
  [{ a: JSON.stringify([{ ts: 1772359200, msg: 'won' }], null, 1) }, /not a whole JSON object/, 4],
  [{ a: '10:00:00.5 won until 2026-03-01T10:00:30Z' }, /no date/, 1],
  [{ a: '03/01/2026 10:00:00 won' }, /day or the month/, 1],
  [{ a: '2026-03-01 10:00:00 CET won\n2026-03-01 10:00:00 EST lost' }, /several meanings/, 2],
  [{ a: `${iso(1)} won\n${iso(2)} lost what it won` }, /both "won" and "lost"/, 2],
  [{ a: Buffer.from(`${iso(1)} won`, 'utf16le') }, /not UTF-8/, 1],
  [{ a: `\n${'x'.repeat(17 * 2 ** 20)}` }, /longer than 16 MiB/, 2],
  [{ a: klog(1, 'won'), b: `${iso(2)} won` }, /line 1 of b has a zone, but one on line 1 of a has none/],
  [{ a: ['0101', '0501', '0901', '0101'].map((day) => on(day, 'won')).join('') }, /span more than one/],
  [plain({ a: '1:won 2:lost', b: '1:won 2:lost 3:won' }), /a copy/],
  [{ a: json([1, 'won', { pod: 'a' }], [2, 'won', { pod: 'b' }], [3, 'lost']) }, /line 3 does not say whether "a" or "b"/],
  [{ a: json([1, 'wrote', { pod: 'x' }], [2, 'wrote', { pod: 'y' }]), b: json([3, 'wrote', { pod: 'x' }]) }, /what it is about/, undefined, workAlone],
  [plain({ a: '1:won+x 2:won+y 3:lost' }), /line 3 does not say whether it is of "x" or "y"/, undefined, { patterns: { won: 'won (?<key>.)', lost: 'lost' } }],
  [plain({ a: '1:won+pid=1 2:wrote+pid=2' }), /a rival or a child.*ignore=pid/, undefined, { patterns: withWork }],
  [plain({ a: '1:won' }), /give patterns for its lines with --won/, undefined, {}],
  [{ a: json([1, 'starting', { pod: 'a' }]) }, /give patterns for its lines with --won/, undefined, {}],
])('what could be misread is refused: case %#', async ([files, message, line, format = { patterns }]) => {
  await expect(read(files, format)).rejects.toThrow(expect.objectContaining({ message: expect.stringMatching(message), ...(line && { line }) }));
});

test('a log whose last line of JSON is cut off says so, and a file without a match gets a warning', async () => {
  const { history } = await read({ a: `${json([1, 'won'])}\n{"time":"2026`, b: 'idle' }, { patterns });
  expect(history).toMatchObject({
    cutShort: expect.stringMatching(/in a, line 2/),
    warnings: { 1: expect.stringMatching(/no line matches.*"b"/) },
  });
});
