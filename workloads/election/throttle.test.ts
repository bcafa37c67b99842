import { expect, test } from 'vitest';
import { virtualTime } from '../../cluster/clock.ts';
import { Throttle } from './throttle.ts';

/** Thirty groups play episodes of 4 s for a minute. Returns how many ran as each second ended. */
async function play(isCalm, meanwhile = async () => {}) {
  const { clock, drive } = virtualTime();
  const counts = { running: 0, bySecond: [] };
  const throttle = new Throttle(clock, () => isCalm(counts.running, clock.now()));
  async function episode() {
    counts.running++;
    await clock.sleep(4000);
    counts.running--;
  }
  async function work(group) {
    while (clock.now() < 60_000) await throttle.among(group, Infinity, episode);
  }
  async function watch() {
    for (; clock.now() < 60_000; counts.bySecond.push(counts.running)) await clock.sleep(1000);
  }
  await drive(
    Promise.all([...Array.from({ length: 30 }, () => work({})), watch(), meanwhile(throttle, clock, counts)]),
  );
  return counts.bySecond;
}

test('episodes begin a few at a time, until all groups play', async () => {
  const counts = await play(() => true);
  expect(counts[0]).toBeLessThan(10);
  expect(counts.at(-2)).toBe(30);
});

test('it stays near what the machine carries', async () => {
  const counts = await play((running) => running <= 10);
  expect(Math.max(...counts)).toBeLessThanOrEqual(12);
  expect(counts.reduce((a, b) => a + b) / counts.length).toBeGreaterThan(7);
});

test('when the machine gets busy, three episodes go on', async () => {
  const counts = await play((_, now) => now < 20_000);
  expect([counts[18], counts[30], counts[50]]).toEqual([30, 3, 3]);
});

test('an episode can run alone, and the others then go on', async () => {
  const beside = [];
  const counts = await play(
    () => true,
    async (throttle, clock, { bySecond }) => {
      await clock.sleep(20_000);
      await throttle.among({}, 1, async () => {
        await clock.sleep(3500);
        beside.push(...bySecond.slice(-3));
      });
    },
  );
  expect([beside, counts.at(-2)]).toEqual([[0, 0, 0], 30]);
});
