import { expect, test } from 'vitest';
import { judges } from '../../runner/catalogue.ts';
import { broken, hostile, savedRun, twoOwners } from '../testing/saved-runs.ts';
import { compare } from './compare.ts';
import { comparisonSummary, renderComparison } from './comparison-text.ts';

const side = (runs) => ({ runs: [runs].flat(), gaps: [] });
const compared = (before, after) => compare(side(before), side(after), judges);

const seen = (fields) => broken([{ ...twoOwners, ...fields }]);
const overlap = (ms, bounded = true) => seen({ overlap: { ms, bounded } });
const underKill = { nemesis: { used: ['kill'], requested: [] }, landed: { kill: 1 } };
const timed = (name, medianMs, worstMs, samples = 20) =>
  savedRun({ model: 'election', timings: { [name]: { medianMs, worstMs, samples } } });

test.each([
  ['a kind came', savedRun(), seen(), 'violation', ['worse came']],
  ['an accepted kind came', savedRun(), seen({ accepted: 'known' }), 'violation', ['worse came']],
  ['a kind went', seen(), savedRun(), 'pass', ['better went']],
  ['a kind stayed', seen(), seen(), 'pass', ['same still there']],
  ['one went and another came', seen(), seen({ anomaly: 'other' }), 'violation', ['worse came', 'better went']],
  ['its fault did not run before', savedRun(underKill), seen(), 'inconclusive', ['unknown seen under partition']],
  ['its fault did not run after', seen(), savedRun(underKill), 'inconclusive', ['unknown seen under partition']],
  [
    'the later run was interrupted',
    seen(),
    savedRun({ interrupted: true }),
    'inconclusive',
    ['unknown seen under partition'],
  ],
  ['both pass, but under other faults', savedRun(), savedRun(underKill), 'inconclusive', []],
  ['a workload ran only before', [savedRun(), savedRun({ workload: 'cas' })], savedRun(), 'inconclusive', []],
  ['an overlap no longer ends', overlap(900), overlap(300, false), 'violation', ['worse no longer ends by itself']],
  ['an overlap now ends', overlap(300, false), overlap(900), 'pass', ['better now ends by itself']],
  ['an overlap grew', overlap(300), overlap(900), 'violation', ['worse lasts longer']],
  ['our own cut grew', overlap(300, false), overlap(900, false), 'pass', ['same still there']],
  [
    'a shorter fault suffices',
    seen({ shortestFaultMs: 2000 }),
    seen({ shortestFaultMs: 500 }),
    'violation',
    ['worse a shorter fault causes it'],
  ],
  ['takeovers are slower', timed('takeover', 1000, 1100), timed('takeover', 3000, 3200), 'violation', ['worse longer']],
  ['margins are smaller', timed('margin', 900, 600), timed('margin', 300, 50), 'violation', ['worse shorter']],
  ['margins are larger', timed('margin', 300, 50), timed('margin', 900, 600), 'pass', ['better longer']],
  ['one takeover was slow', timed('takeover', 1000, 1100), timed('takeover', 1000, 9000), 'pass', ['same']],
  ['a few milliseconds doubled', timed('handover', 4, 9), timed('handover', 12, 40), 'pass', ['same']],
  [
    'two takeovers were slow',
    timed('takeover', 1000, 1100),
    timed('takeover', 3000, 3200, 2),
    'pass',
    ['same too few samples to tell'],
  ],
])('%s', (_, before, after, verdict, rows) => {
  const comparison = compared(before, after);
  expect([comparison.verdict, comparison.rows.map(({ change, note }) => `${change} ${note}`.trim())]).toEqual([
    verdict,
    rows,
  ]);
});

test.each([
  [1, 1, 'worse'],
  [2, 2, 'worse'],
  [2, 1, 'unknown'],
])(
  'a run that played the request %i in %i of 2 episodes makes a kind at the first request %s',
  (number, run, change) => {
    const episodes = (at) => ({
      planned: 2,
      run,
      all: [
        {
          key: twoOwners.key,
          place: { phase: 'leading', number: at },
          faults: ['partition'],
          variant: '',
          finalOutcome: 'passed',
        },
      ],
    });
    const { rows } = compared(savedRun({ episodes: episodes(number) }), broken([twoOwners], { episodes: episodes(1) }));
    expect(rows[0].change).toBe(change);
  },
);

test('runs of different workloads are refused', () => {
  expect(() => compared(savedRun(), savedRun({ workload: 'cas' }))).toThrow('no workload in common');
});

test("a user's text stays text in the terminal and in the job summary", () => {
  const comparison = compared(savedRun(), broken([{ ...twoOwners, anomaly: hostile }], { library: hostile }));
  expect(renderComparison(comparison)).toMatch(
    /^1 thing got worse[^]*worse +ownership +exclusive-grants.* not seen +seen +came/,
  );
  expect(renderComparison(comparison)).not.toContain('\x1b');
  expect(comparisonSummary(comparison)).not.toMatch(/(?<!\\)<img/);
});
