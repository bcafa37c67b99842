import { expect, test } from 'vitest';
import { runOnMap } from './testing/map-store.ts';
import { watch } from './watch.ts';

/** A store whose notifications pass through `relay(tell, clock)`. */
const relayed = (relay) => (store, clock) => ({ watch: (prefix, tell) => store.watch(prefix, relay(tell, clock)) });

test.each([1, 3, 8])(
  'a sound store holds every guarantee with %i clients, and the run ends at once',
  async (clients) => {
    const { having, elapsedMs, watches } = await runOnMap(watch, undefined, { clients });
    expect(having('held')).toEqual(watch.judge.guarantees);
    expect(elapsedMs).toBeLessThan(3200);
    expect(watches.size).toBe(0);
  },
);

test.each([
  [
    'a slow watch that coalesces and repeats',
    relayed((tell, clock) => {
      const latest = new Map();
      return (key, value) => {
        latest.set(key, value);
        clock.after(700, () => tell(key, latest.get(key)));
      };
    }),
  ],
  [
    'writes that time out and land late',
    (store, clock) => {
      let puts = 0;
      return {
        async put(key, value) {
          if (++puts % 3 !== 0) return store.put(key, value);
          clock.after(150 * (puts % 7), () => store.put(key, value));
          throw new Error('timeout');
        },
      };
    },
  ],
  [
    'a subscription that fails until the faults heal',
    (store, clock) => ({
      watch: (...args) => (clock.now() < 3500 ? Promise.reject(new Error('down')) : store.watch(...args)),
    }),
  ],
  ['a store without delete', () => ({ delete: undefined })],
])('%s passes', async (_, flaw) => {
  const { verdict, having } = await runOnMap(watch, flaw);
  expect(verdict).toBe('pass');
  expect(having('held')).toContain('last-change-arrives');
});

test.each([
  [
    'ordered-changes: reordered-change',
    relayed((tell, clock) => {
      let told = 0;
      return (key, value) => clock.after(++told % 2 ? 20 : 1, () => tell(key, value));
    }),
  ],
  ['no-invented-changes: invented-change', relayed((tell) => (key, value) => tell(key, value ?? ''))],
  ['no-invented-changes: key-outside-prefix', (store) => ({ watch: (_, tell) => store.watch('', tell) })],
  // Later changes arrive, so only keys that retired during the gap can show it.
  [
    'last-change-arrives: missed-change',
    relayed((tell, clock) => (key, value) => (clock.now() < 500 || clock.now() > 2900) && tell(key, value)),
  ],
])('finds %s', async (anomaly, flaw) => {
  expect((await runOnMap(watch, flaw)).anomalies).toContain(anomaly);
});

test('a subscription that comes about after its timeout is ended', async () => {
  const { verdict, watches } = await runOnMap(
    watch,
    (store, clock) => ({
      watch: (...args) => clock.sleep(clock.now() === 0 ? 4500 : 1).then(() => store.watch(...args)),
    }),
    { durationMs: 6000 },
  );
  expect([verdict, watches.size]).toEqual(['pass', 0]);
});

test('a watch that never comes about is inconclusive, and a missing one is not supported', async () => {
  expect((await runOnMap(watch, () => ({ watch: () => Promise.reject(new Error('down')) }))).verdict).toBe(
    'inconclusive',
  );
  expect(watch.unsupported({ put() {} })).toEqual(watch.judge.guarantees);
});
