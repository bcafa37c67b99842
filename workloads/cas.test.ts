import { expect, test } from 'vitest';
import { cas } from './cas.ts';
import { runOnMap } from './testing/map-store.ts';

/** The server is down for 8 s. Calls time out meanwhile, but the client keeps them, and sends them when it is back. */
const restarting = (downAtMs, comesBack) => (store, clock) => {
  const upAtMs = downAtMs + 8000;
  clock.after(upAtMs, async () => {
    if (comesBack === 'empty') for (const key of (await store.getWithPrefix('')).keys()) void store.delete(key);
  });
  const queueing =
    (call) =>
    async (...args) => {
      if (clock.now() < downAtMs || clock.now() > upAtMs + 10) return call(...args);
      clock.after(Math.max(0, upAtMs + 5 - clock.now()), () => call(...args));
      await clock.sleep(300);
      throw new Error('timeout');
    };
  return Object.fromEntries(Object.entries(store).map(([name, call]) => [name, queueing(call)]));
};

test.each([
  ['empty', ['linearizable'], []],
  ['with its data', [], ['linearizable']],
])('writes of unknown outcome do not hide whether a server came back %s', async (comesBack, broken, held) => {
  for (const downAtMs of [500, 700, 900]) {
    const { having } = await runOnMap(cas, restarting(downAtMs, comesBack), { durationMs: 10_000 });
    expect([having('broken'), having('held')]).toEqual([broken, held]);
  }
});
