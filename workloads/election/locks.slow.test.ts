// The episodes against every lock in testing/, in the simulation. testing/validate.sh does the same with full runs.
import { expect, test } from 'vitest';
import { recordsOf, summary } from '../../protocols/testing/seeds.ts';
import { flawedLocks } from './testing/flawed-locks.ts';
import adapter from './testing/locks.ts';
import { soundLocks } from './testing/sound-locks.ts';

const request = { backend: 'memory', workload: 'election', adapter };

test.for(Object.entries(flawedLocks))('%s is caught', async ([lock, { nemesis, breaks }]) => {
  // A pair is left to the episodes that follow one fault with another, as in a default run.
  const faults = nemesis === 'none' ? [] : nemesis.split('+');
  const { value } = await recordsOf({ ...request, nemesis: faults, settings: { lock } }).next();
  const kinds = value.violations.map(({ guarantee, anomaly }) => `${guarantee}/${anomaly}`);
  expect(kinds).toContainEqual(expect.stringContaining(breaks));
});

test('a loss in the long term is caught also if its holder is then crashed', async () => {
  const { value } = await recordsOf({
    ...request,
    nemesis: ['client-crash'],
    settings: { lock: 'stops-renewing' },
  }).next();
  expect(value.violations).toMatchObject([{ anomaly: 'lost-lead', faults: [] }]);
});

test.for(Object.keys(soundLocks))('%s passes the most telling episodes of each fault', async (lock) => {
  const { troubles, held } = await summary({ ...request, settings: { lock }, durationSeconds: 30 });
  expect(troubles).toEqual([]);
  expect([...held]).toEqual(expect.arrayContaining(['one-leader', 'loss-noticed', 'keeps-lead', 'recovers']));
});

test('our elector passes every episode, and they test every guarantee of a plain lock', async () => {
  const { value } = await recordsOf({ ...request, adapter: undefined }).next();
  expect(value.verdict).toBe('pass');
  // A poll that races with the leader's release is a third request, which few episodes then make.
  const notRun = value.episodes.all.filter(({ finalOutcome }) => finalOutcome !== 'passed');
  expect(notRun.filter(({ place }) => place.phase !== 'taking-over' || place.number !== 3)).toEqual([]);
  expect(value.episodes.run).toBeGreaterThan(100);
  expect(value.guarantees.filter(({ status }) => status === 'held').map(({ name }) => name)).toEqual([
    'one-leader',
    'loss-noticed',
    'keeps-lead',
    'recovers',
    'rising-tokens',
    'fenced-effects',
  ]);
});
