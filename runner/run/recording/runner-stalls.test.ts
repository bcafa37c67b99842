import { expect, onTestFinished, test, vi } from 'vitest';
import { RunnerStalls } from './runner-stalls.ts';

test('only a time in which the runner did not run is a stall, and it is reported once', () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const reported = [];
  const stalls = new RunnerStalls((ms) => reported.push(ms));
  for (now = 10; now < 500; now += 10) vi.advanceTimersByTime(10);
  now = 790;
  stalls.check();
  stalls.stop();
  expect(reported).toEqual([300]);
});
