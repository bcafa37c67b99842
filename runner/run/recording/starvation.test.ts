import { expect, test, vi } from 'vitest';
import { watchForStarvation } from './starvation.ts';

test.each([
  { roundMs: 20_000, stalledMs: 5000, reason: expect.stringContaining('25% of the final round') },
  { roundMs: 20_000, stalledMs: 500, reason: undefined },
  { roundMs: 8000, stalledMs: 5000, reason: undefined },
])('a final round of $roundMs ms with a stall of $stalledMs ms', ({ roundMs, stalledMs, reason }) => {
  let nowMs = 0;
  const realTime = vi.spyOn(performance, 'now').mockReturnValue(0);
  const stop = watchForStarvation({ now: () => nowMs }, 10_000);
  realTime.mockReturnValue(stalledMs);
  nowMs = roundMs;
  const answer = stop();
  realTime.mockRestore();
  expect(answer).toEqual(reason);
});
