import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pairing } from '../pairing.ts';
import { parseEvent } from './json.ts';
import { PlainLines } from './plain-lines.ts';

const plain = ['0', '12', '-3', '-0', '999999999', '2147483648', '123456789012345', 'null', '""', '"a"', '"abcdefg"'];
const odd = ['-', '07', '1.5', '1e3', '9007199254740993', 'nul', 'true', '"\\n"', '"é"', '"\t"', '"abcdefgh"', '" 1"'];
const scalar = fc.constantFrom(...plain, ...plain, ...odd, '":a"', '"nemesis"', '" Nemesis"', '"invoke"');
const list = fc.tuple(fc.array(scalar, { maxLength: 3 }), fc.constantFrom(',', ', ', ' '));
const field = fc.tuple(
  fc.constantFrom('"key":', '"value":', ' "value" : ', '"f":', '"time":', '"process":', '"type":', '"other":', '"key"'),
  fc.oneof(
    scalar,
    list.map(([items, separator]) => `[${items.join(separator)}]`),
  ),
);
const line = fc.tuple(fc.array(field, { maxLength: 3 }), fc.constantFrom('}', '}', '} \r', ',}', '', '}}'));

test('the fast reader agrees with the general one on every line that it takes', () => {
  let taken = 0;
  for (const lines of fc.sample(fc.array(line, { minLength: 8, maxLength: 8 }), { seed: 1, numRuns: 1500 })) {
    const fast = new Pairing();
    const reader = new PlainLines(fast.table);
    for (const [process, [fields, end]] of lines.entries()) {
      const rest = fields.map((field) => `,${field.join('')}`).join('');
      const text = `{"process":"p${process}","type":"invoke","f":"write"${rest}${end}\n`;
      reader.use(Buffer.from(text + ' '.repeat(100)));
      const next = reader.read(0);
      if (next < 0) continue;
      const general = new Pairing();
      general.add(parseEvent(text, 1), 1);
      const { process: who, ...expected } = general.table.operationAt(0);
      expect([next, fast.table.decode(reader.event.process)]).toEqual([text.length, who]);
      fast.addCoded(Object.assign(reader.event, { process }), 1);
      expect(fast.table.operationAt(fast.table.count - 1), text).toEqual({
        ...expected,
        process,
        call: expect.any(Number),
      });
      taken++;
    }
  }
  expect(taken).toBeGreaterThan(1500);
});
