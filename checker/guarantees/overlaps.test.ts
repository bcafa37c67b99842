import { expect, test } from 'vitest';
import { overlaps } from './overlaps.ts';

test('spans that only touch do not overlap, and one of no length inside another does', () => {
  const spans = { a: [0, 10], b: [10, 20], c: [5, 5], d: [9, 11] };
  const pairs = overlaps(Object.keys(spans), (name) => ({ from: spans[name][0], to: spans[name][1] }));
  expect([...pairs].map((pair) => pair.join(''))).toEqual(['ac', 'ad', 'db']);
});
