import { expect, test } from 'vitest';
import { timeOfLine } from './line-time.ts';

const now = new Date(2026, 2, 1, 10, 0, 9).getTime();
const [local, utc] = [new Date(2026, 2, 1, 10, 0, 5).getTime(), Date.UTC(2026, 2, 1, 10, 0, 5)];

test.for([
  ['2026-03-01T10:00:05.250Z [INFO]  agent: won', utc + 250, 1],
  ['2026-03-01T11:00:05.25+0100\tINFO\twon\t{"time": "2020-01-01T00:00:00Z"}', utc + 250, 10],
  ['2026-03-01 10:00:05,250 INFO: won until 2026-03-01 10:00:35', local + 250, 1],
  ['2026/03/01 10:00:05 won time=2020-01-01T00:00:00Z', local, 1000],
  ['[2026-03-01 10:00:05.250 CET] won', local + 250, 1],
  ['I0301 10:00:05.250000       1 leaderelection.go:245] won', local + 250, 0.001],
  ['Mar  1 10:00:05 vm1 app[7]: won', local, 1000],
  ['Sun Mar  1 10:00:05 UTC 2026 won', utc, 1000],
  ['1:M 01 Mar 2026 10:00:05.250 * won', local + 250, 1],
  ['01-Mar-2026 10:00:05.250 INFO won', local + 250, 1],
  ['Mar 01, 2026 10:00:05 AM Main won', local, 1000],
  ['Mar 01, 2026 10:00:05\u202fPM Main won', local + 12 * 3600e3, 1000],
  ['10:00:05.250 [main] INFO won until 2026-03-01T10:00:35Z', local + 250, 1],
  ['1772359205.25 won', utc + 250, 10],
  ['1.77235920525e+09\tINFO\twon', utc + 250, 0.001],
  ['{"until":"2026-03-01T10:00:35Z","ts":1772359205.25,"msg":"won"}', utc + 250, 10],
  ['{"level":30,"time":1772359205250,"msg":"won"}', utc + 250, 1],
  ['until=2026-03-01T10:00:35Z time="2026-03-01T10:00:05Z" msg="won time=1"', utc, 1000],
])('reads the time of %s', ([line, ms, stepMs]) => {
  expect(timeOfLine(line, now)).toMatchObject({ ms, stepMs });
});

test.for(['won', 'wrote batch 1772359205', 'listening on 10.0.0.1:80', '2026-13-45 10:00:05 won'])(
  'finds no time in %s',
  (line) => expect(timeOfLine(line, now)).toBeUndefined(),
);

test('takes the nearest year', () => {
  const newYear = new Date(2027, 0, 1).getTime();
  expect(timeOfLine('I1231 23:59:59.000000 1 a.go:1] won', newYear)).toMatchObject({
    ms: newYear - 1000,
    zoned: false,
  });
});
