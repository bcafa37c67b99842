import { expect, onTestFinished, test } from 'vitest';
import { WriteStream } from 'node:tty';
import { renderCheck, renderRun, renderSuite } from './terminal.ts';
import { broken, hostile, hostileRun, savedRun, twoOwners } from '../testing/saved-runs.ts';

const fault = (from, to, description, landed = true) => [
  { index: from, time: from * 1e7, f: 'start', value: { fault: 'partition', description } },
  { index: to, time: to * 1e7, f: 'stop', value: { fault: 'partition', landed } },
];
const history = (...marks) => ({ operations: [], marks: marks.flat(), warnings: [] });

test('a story includes the faults that were active, and no others', () => {
  const marks = history(
    fault(100, 200, 'too early'),
    fault(413, 600, 'n1 was cut off from n2 and n3'),
    fault(610, 620, 'never landed', false),
    fault(800, 900, 'too late'),
  );
  const text = renderRun(broken([twoOwners]), marks);
  expect(text).toContain(`✗ exclusive-grants: two owners held "orders#3" for 1.6 s

   4.112 s  a  acquired it, for 3 s
   4.130 s     n1 was cut off from n2 and n3
   5.507 s  b  acquired it
   6.000 s     the partition ended
   7.080 s  a  earliest moment at which its lease could end
`);
  expect(text).toContain('  Report  fencepost-runs/1/report.html\n  Again   fencepost run --backend redis --seed 7');
});

test('of many faults, a story tells those that came just before its lines, and counts the others', () => {
  const later = [560, 580, 600, 620].map((from) => fault(from, from + 5, `fault at ${from}`));
  const marks = history(
    fault(420, 425, 'harmless'),
    fault(430, 555, 'the cause'),
    fault(500, 510, 'beside it'),
    ...later,
  );
  expect(renderRun(broken([twoOwners]), marks)).toContain(`
   4.112 s  a  acquired it, for 3 s
   4.200 s     (1 more fault: partition)
   4.300 s     the cause
   5.000 s     beside it
   5.100 s     the partition ended
   5.507 s  b  acquired it
   5.550 s     the partition ended
   5.600 s     (3 more faults: partition)
   6.200 s     fault at 620
   6.250 s     the partition ended
   7.080 s  a  earliest moment at which its lease could end
`);
});

test("without times, Jepsen's doubled marks take their place in the file's order", () => {
  const story = twoOwners.story.slice(0, 2).map((line) => ({ ...line, time: undefined }));
  const marks = [null, 'Cut off n1'].map((value, i) => ({ index: 1 + i, f: 'start', value }));
  expect(renderCheck('h.edn', history(marks), broken([{ ...twoOwners, story }]).record)).toContain(
    '   a  acquired it, for 3 s\n      Cut off n1\n   b  acquired it\n',
  );
});

test('of many violations, each guarantee shows one and the rest are counted', () => {
  const other = { ...twoOwners, guarantee: 'rising-tokens' };
  const text = renderRun(broken([...Array(9).fill(twoOwners), other].map((v) => ({ ...v }))), history());
  expect(text.match(/^✗ [\w-]+:/gm)).toEqual(['✗ exclusive-grants:', '✗ rising-tokens:', '✗ exclusive-grants:']);
  expect(text).toContain('7 more violations');
});

test('a pass says whose leases ran, and when it met no server fault', () => {
  const nemesis = { used: ['client-pause', 'kill'], requested: [], onServers: ['kill'] };
  const run = savedRun({ leases: 'built-on-cas', nemesis, landed: { 'client-pause': 1, kill: 0 } });
  expect(renderRun(run, history())).toMatch(/Fencepost's lease logic ran[^]*kill did not land[^]*no server faults/);
  expect(renderRun(savedRun(), history())).not.toContain('no server faults');
});

test('nothing reads as held in a run that proved nothing', () => {
  const text = renderRun(savedRun({ verdict: 'inconclusive', errors: ['kill never landed'] }), history());
  expect(text).toContain('exclusive-grants  inconclusive: kill never landed');
});

test('a command is quoted for the shell', () => {
  const run = savedRun({ command: ['run', '--adapter', "Bo's $HOME.js"] });
  expect(renderRun(run, history())).toContain(`fencepost run --adapter 'Bo'\\''s $HOME.js'`);
});

test('a check that passes is one line, and leaves the operations unread', () => {
  const lazy = Object.defineProperty(history(), 'operations', { get: () => expect.unreachable() });
  expect(renderCheck('h.jsonl', lazy, savedRun().record)).toBe('✓ pass  h.jsonl: exclusive-grants held');
});

test('the table shows the worst run of a cell, and no held cell for a fault that never landed', () => {
  const under = (...used) => ({ nemesis: { used, requested: [] } });
  const runs = [
    savedRun(),
    broken([twoOwners]),
    savedRun({ ...under('kill'), faults: 0, landed: {} }),
    savedRun({ ...under(), faults: 0, landed: {} }),
  ];
  const text = renderSuite(runs, [{ workload: 'watch', guarantees: ['in-order'] }]);
  expect(text).toContain(`
  workload   guarantee         none           partition      kill
  ownership  exclusive-grants  held           broken         inconclusive
  watch      in-order          not supported  not supported  not supported
`);
  expect(text).toContain('✗ violation  ownership under partition');
});

test('each library has rows of its own', () => {
  const runs = [savedRun({ library: 'sound@1.0' }), broken([twoOwners], { library: 'flawed@2.0' })];
  expect(renderSuite(runs, [])).toMatch(/library=sound@1.0 +exclusive-grants +held\n.*library=flawed@2.0 .* broken/);
});

test('hostile text cannot steer the terminal', () => {
  const run = { ...hostileRun(), dir: hostile };
  const marks = { ...history(fault(1, 900, hostile)), warnings: [hostile] };
  for (const text of [renderRun(run, marks), renderCheck(hostile, marks, run.record), renderSuite([run], [])]) {
    expect(text).toContain('\\u001b[2J\\u0000\\u000d\\u202e');
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  }
});

test('a terminal gets colour unless NO_COLOR is set', () => {
  const { isTTY } = process.stdout;
  onTestFinished(() => void Object.assign(process.stdout, { isTTY }));
  const env = { TERM: 'xterm-256color' };
  Object.assign(process.stdout, { isTTY: true, hasColors: () => WriteStream.prototype.hasColors(env) });
  expect(renderRun(savedRun(), history())).toContain('\x1b[32m');
  env.NO_COLOR = '1';
  expect(renderRun(savedRun(), history())).not.toContain('\x1b');
});

test('a run of episodes shows each kind once, with its count, its advice and its own command', () => {
  const advice = { cause: 'It never steps down.', remedy: 'Use a clock.' };
  const seen = (anomaly, fault, episodes) => ({
    ...twoOwners,
    anomaly,
    faults: [fault],
    episodes,
    advice,
    command: ['run', fault],
  });
  const text = renderRun(
    broken([seen('a', 'latency', 90), seen('a', 'client-cut', 90), seen('b', 'kill', 1)]),
    history(),
  );
  expect(text.match(/\w, in .*|Again .*|Likely cause.*/g)).toEqual([
    'a, in 90 episodes (faults: client-cut, latency). This is the worst:',
    'Likely cause: It never steps down.',
    'Again   fencepost run latency',
    'b, in 1 episode (faults: kill).',
    'Again   fencepost run kill',
  ]);
});

test('a pass says how many episodes ran, and its smallest margin', () => {
  const timings = { margin: { medianMs: 300, worstMs: 120, samples: 9 } };
  expect(
    renderRun(savedRun({ episodes: { planned: 140, run: 138, broken: 0, all: [] }, timings }), history()),
  ).toContain('138 of 140 episodes ran. The smallest margin was 120 ms');
});

test("a story leaves out the faults of other episodes' clients", () => {
  const marks = history(fault(420, 430, 'its own'), fault(440, 450, 'another'));
  expect(renderRun(broken([{ ...twoOwners, faultMarks: [420] }]), marks).match(/its own|another$/gm)).toEqual([
    'its own',
  ]);
});
