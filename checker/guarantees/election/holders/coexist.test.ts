import fc from 'fast-check';
import { expect, test } from 'vitest';
import { conflicts, mayCoexist } from './coexist.ts';

const [reader, writer] = [{ mode: 'read' }, { mode: 'write' }];

test.each([
  [[{}], 1, true],
  [[{}, {}], 1, false],
  [[{}, {}, {}], 3, true],
  [[{}, {}, {}, {}], 3, false],
  [[writer], 1, true],
  [[reader, reader, reader], 1, true],
  [[reader, writer], 1, false],
  [[writer, writer], 1, false],
])('%j with %i permits may coexist: %s', (holders, permits, may) => expect(mayCoexist(holders, permits)).toBe(may));

test('conflicts cover exactly the moments at which the holders may not coexist', () => {
  const span = fc.record({ from: fc.nat(20), length: fc.integer({ min: 1, max: 10 }), reads: fc.boolean() });
  const covers = fc.property(fc.array(span), fc.nat(3), (drawn, kind) => {
    const permits = kind || 1;
    const items = drawn.map(({ from, length, reads }) => ({
      from,
      to: from + length,
      ...(kind === 0 && (reads ? reader : writer)),
    }));
    const found = [...conflicts(items, permits)];
    for (let moment = 0.5; moment < 30; moment++) {
      const at = (spans) => spans.filter(({ from, to }) => from < moment && moment < to);
      expect(at(found).length === 0).toBe(mayCoexist(at(items), permits));
    }
  });
  fc.assert(covers, { seed: 1, numRuns: 300 });
});
