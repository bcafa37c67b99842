import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SpanIndex } from './time-spans.ts';

const moment = fc.oneof({ arbitrary: fc.nat(30), weight: 8 }, fc.constantFrom(-Infinity, Infinity));
const span = fc.tuple(moment, moment).map(([a, b]) => ({ from: Math.min(a, b), to: Math.max(a, b) }));

test('the index finds what a look at every span finds, in the order of their starts', () => {
  const property = fc.property(fc.array(span, { size: 'medium' }), span, (spans, { from, to }) => {
    const expected = spans.filter((one) => one.from <= to && one.to >= from).sort((a, b) => a.from - b.from || 0);
    expect(new SpanIndex(spans, (one) => one).touching({ from, to })).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
