import { expect, test } from 'vitest';
import { LocalClock } from './local-clock.ts';

test.each([0.04, -0.04])('a clock that drifts by %f is slewed back, and then keeps true time', (slope) => {
  let now = 1000;
  const clock = new LocalClock({ now: () => now });
  const correct = clock.drift(slope);
  expect(clock.trueDuration(100 * (1 + slope))).toBeCloseTo(100);
  now = 2000;
  correct();
  const offsets = [2000, 2500, 3000, 9000].map((time) => ((now = time), Math.round(clock.now() - time) + 0));
  expect(offsets).toEqual([1000 * slope, 500 * slope, 0, 0]);
});
