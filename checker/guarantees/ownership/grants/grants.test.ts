import { expect, test } from 'vitest';
import { drawGrants } from '../drawing.ts';
import { script, step } from '../testing/script.ts';

const spans = (...steps) =>
  drawGrants(script(...steps)).keys[0].terms.map(({ holder, token, wonAt, certainUntil, endedAt }) => ({
    owner: holder,
    token,
    certain: certainUntil && [wonAt / 1e6, certainUntil / 1e6],
    believed: [wonAt / 1e6, endedAt / 1e6],
  }));

test('a grant ends at the call of its release, or 99% of the TTL after its last renewal', () => {
  expect(
    spans(
      step(0, 'a', 'acquire', 'ok', { token: '1:2' }),
      step(100, 'a', 'release'),
      step(200, 'b', 'acquire'),
      step(500, 'b', 'heartbeat'),
    ),
  ).toEqual([
    { owner: 'a', token: '1:2', certain: [5, 100], believed: [5, 100] },
    { owner: 'b', certain: [205, 1490], believed: [205, 1490] },
  ]);
});

test('a paused owner believes in its grant until it is refused', () => {
  expect(spans(step(0, 'a', 'acquire'), step(3000, 'a', 'act', 'fail'))).toEqual([
    { owner: 'a', certain: [5, 990], believed: [5, 3005] },
  ]);
});

test('an unknown acquire is a grant only from its first accepted heartbeat', () => {
  expect(spans(step(0, 'a', 'acquire', 'info'))).toEqual([]);
  expect(spans(step(0, 'a', 'acquire', 'info'), step(100, 'a', 'heartbeat'))[0].certain).toEqual([105, 1090]);
});

test('a grant that arrives after its TTL was never certainly held', () => {
  expect(spans(step(0, 'a', 'acquire', 'ok', { took: 1500 }))[0].certain).toBeUndefined();
});
