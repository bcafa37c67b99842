import { expect, onTestFinished, test, vi } from 'vitest';
import { RunnerStalls } from './runner-stalls.ts';

/** Plays turns of the event loop of these lengths. In each, an event is recorded every `eventMs`. */
function stallsIn(turns, eventMs = Infinity) {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const reported = [];
  const stalls = new RunnerStalls((ms) => reported.push(ms));
  for (const ms of turns) {
    const end = now + ms;
    while (now < end) {
      now = Math.min(end, now + eventMs);
      stalls.check();
    }
    vi.advanceTimersByTime(10);
  }
  stalls.stop();
  return reported;
}

test('a time in which the runner did not run is a stall, and it is reported once', () => {
  expect(stallsIn([...Array(50).fill(10), 300, 10])).toEqual([300]);
});

test('so is a time in which it was too busy to turn to its sockets', () => {
  expect(stallsIn([10, 180, 10], 1)).toEqual([60, 60, 60]);
  expect(stallsIn(Array(6).fill(40), 1)).toEqual([55, 55, 55]);
});
