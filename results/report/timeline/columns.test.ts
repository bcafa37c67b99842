import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyColumns, packColumns, unpackColumns } from './columns.ts';

test('columns come back as they were packed, past 32 bits too', () => {
  const rows = fc.array(
    fc.record({ n: fc.integer({ min: -(2 ** 50), max: 2 ** 50 }), key: fc.nat(2), ranked: fc.boolean() }),
  );
  const comesBack = (table) => {
    const columns = emptyColumns(table.length);
    table.forEach(({ n, key, ranked }, row) => {
      for (const column of Object.values(columns)) column[row] = n;
      columns.key[row] = key;
      columns.rank[row] = ranked ? 1 + ((row * 37) % 101) : 0;
    });
    expect(unpackColumns(packColumns(columns))).toEqual(columns);
  };
  fc.assert(fc.property(rows, comesBack), { seed: 1 });
});
