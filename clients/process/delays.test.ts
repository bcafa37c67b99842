import { expect, test } from 'vitest';
import { Delays } from './delays.ts';

/** The stalls in one second, in which a delay of `ms` ends every `everyMs`. */
function stallsOf(ms, everyMs) {
  const delays = new Delays();
  return Array.from({ length: 1000 / everyMs }, (_, at) => delays.add(ms, at * everyMs) ?? []).flat();
}

test.each([
  ['a long delay is a stall', 60, 500, [60, 60]],
  ['short delays that leave most of the time are none', 8, 25, []],
  ['a short delay now and then is none', 45, 200, []],
  ['short delays that leave no time are stalls', 40, 40, Array(12).fill(80)],
])('%s', (_, ms, everyMs, stalls) => {
  expect(stallsOf(ms, everyMs)).toEqual(stalls);
});
