import { expect, test } from 'vitest';
import { partsOf } from './page/name.tsx';

test('names that differ in two places keep both', () => {
  const names = ['a', 'b'].flatMap((set) => [1, 2].map((pod) => `prod-eu-west-scheduler-${set}-replica-000${pod}`));
  expect(names.map((name) => partsOf(name, names)[1])).toEqual([
    'a-…ca-0001',
    'a-…ca-0002',
    'b-…ca-0001',
    'b-…ca-0002',
  ]);
});
