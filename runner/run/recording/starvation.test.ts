import { expect, onTestFinished, test, vi } from 'vitest';
import { StarvationWatch } from './starvation.ts';

/** Plays steps such as `heal@3`, with their times in seconds, for a store that has 10 s to recover. A stall lasts 5 s. */
function reasonAfter(steps) {
  let [nowMs, stalledMs] = [0, 0];
  const realTime = vi.spyOn(performance, 'now').mockImplementation(() => stalledMs);
  onTestFinished(() => realTime.mockRestore());
  const watch = new StarvationWatch({ now: () => nowMs });
  const actions = {
    heal: () => watch.recorded({ process: 'nemesis', type: 'info', f: 'stop' }),
    ok: () => watch.recorded({ process: 0, type: 'ok', f: 'acquire' }),
    final: () => watch.finalRoundBegan(),
    stall: () => void (stalledMs += 5000),
    end: () => watch.stop(10_000),
  };
  const results = steps.split(' ').map((step) => {
    const [action, seconds] = step.split('@');
    nowMs = seconds * 1000;
    return actions[action]();
  });
  return results.at(-1);
}

test.each([
  ['a long final round', 'heal@15 final@15 stall@16 ok@19 ok@23 ok@27 ok@31 end@35'],
  [
    'calls that failed from an early heal on, although the final round was short',
    'heal@3 stall@4 final@15 ok@22 end@23',
  ],
])('a starved runner explains %s', (_, steps) => {
  expect(reasonAfter(steps)).toMatch(/too busy.* 25% of that time/);
});

test.each([
  ['the runner had time', 'heal@15 final@15 end@35'],
  ['it stalled only before the last heal', 'stall@1 heal@15 final@15 end@35'],
  ['the run ended within the bound', 'heal@15 final@15 stall@16 end@23'],
  ['calls kept succeeding', 'heal@3 stall@4 ok@7 ok@11 final@15 ok@15 end@16'],
])('the recovery is left to the judge if %s', (_, steps) => {
  expect(reasonAfter(steps)).toBeUndefined();
});
