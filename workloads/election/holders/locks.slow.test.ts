// The episodes against shared and re-entrant locks, in the simulation.
import { expect, test } from 'vitest';
import { runRequest } from '../../../runner/testing/runs.ts';
import adapter, { flaws, kinds } from '../testing/shared-lock.ts';
import { situationNames } from './situations.ts';

/** Returns the record of a run. It is interrupted as soon as it has found the kind of violation `until`. */
async function recordOf(request, until?) {
  const found = new AbortController();
  let record;
  await runRequest(
    { backend: 'memory', workload: 'election', ...request },
    {
      interrupted: found.signal,
      note: (text) => until && text.startsWith(`found ${until}`) && found.abort(),
      finished: ({ run }) => (record = run.record),
    },
  );
  return record;
}

test.for(Object.entries(flaws))('%s is caught', async ([flaw, [settings, kind, nemesis]]) => {
  const { violations } = await recordOf(
    { adapter, nemesis, settings: Object.assign({ flaw, keys: 1 }, settings) },
    kind,
  );
  expect(violations.map(({ guarantee, anomaly }) => `${guarantee}/${anomaly}`)).toContain(kind);
});

test.for([
  ['ours', undefined],
  ['the one that the flaws are planted in', adapter],
])('a sound lock passes every situation and the first episode of each fault: %s', async ([, adapter]) => {
  const nemesis = ['client-cut', 'client-pause', 'client-crash'];
  const played = new Set();
  for (const settings of [kinds.semaphore, kinds.downgrading]) {
    const { verdict, guarantees, episodes } = await recordOf({ adapter, settings, nemesis, durationSeconds: 1 });
    expect(verdict).toBe('pass');
    expect(guarantees.slice(0, 5).map(({ status }) => status)).toEqual(Array(5).fill('held'));
    for (const { variant } of episodes.all) played.add(variant);
  }
  expect([...played]).toEqual(expect.arrayContaining(situationNames));
});

test('a semaphore that is run as a plain lock gets the hint', async () => {
  const semaphore = (context) => adapter({ ...context, options: kinds.semaphore });
  const { remarks } = await recordOf({ adapter: semaphore, nemesis: [], durationSeconds: 1 });
  expect(remarks.join()).toContain('--set permits=N');
});

test.for([
  [{ settings: { permits: 3 }, clients: 3 }, 'with these options election runs with 4 to 100 clients'],
  [{ settings: { permits: 3, modes: 'read-write' } }, 'a read-write lock has no permits'],
  [{ settings: { permits: 0 } }, 'invalid --set permits=0'],
])('%j is refused', ([request, message]) => expect(recordOf(request)).rejects.toThrow(message));

test('an adapter that never reads the mode gets no verdict', async () => {
  function plain(context) {
    const lock = adapter({ ...context, options: {} });
    return { ...lock, campaign: (key, owner, ttlMs, signal) => lock.campaign(key, owner, ttlMs, signal) };
  }
  const { verdict, reasons } = await recordOf({ adapter: plain, settings: kinds.readWrite });
  expect([verdict, reasons.join()]).toEqual(['inconclusive', expect.stringContaining('its fifth argument')]);
});
