import { expect, test } from 'vitest';
import { timeOfLine } from '../../checker/guarantees/election/logs/lines/line-time.ts';
import { latenessOf } from './lateness.ts';

const now = Date.parse('2030-05-06T12:00:10.500Z');

test.each([
  ['2030-05-06T12:00:08.499Z won', 2000],
  ['2030-05-06T12:00:10Z won', 0],
  ['2030-05-06T12:00:08Z won', 1500],
  ['2030-05-06 17:45:08,499 won, in some other zone', 2000],
  ['2030-05-06T12:00:11.000Z won, by a clock that is ahead', 0],
  ['won the lease of 2030-05-06T11:00:00.000Z', 0],
  ['won', 0],
])('%s is %d ms late', (line, ms) => expect(latenessOf(line, { timeOf: timeOfLine }, now - 60_000, now)).toBe(ms));
