import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NotApplied } from '../contract.ts';
import { toDataId, toKey } from './data-id.ts';

const unit = fc.oneof(
  fc.constantFrom(...'/#._:-*%2fF0aA'.split('')),
  fc.nat(0xffff).map((code) => String.fromCharCode(code)),
);
const keys = fc.string({ unit, maxLength: 20 });
const seeded = { seed: 1, numRuns: 2000 };

test('every key comes back from its dataId, so no two share one', () => {
  fc.assert(
    fc.property(keys, (key) => toKey(toDataId(key)) === key),
    seeded,
  );
});

test('a dataId holds no capital, no wildcard and nothing that Nacos refuses', () => {
  fc.assert(
    fc.property(keys, (key) => /^[a-z0-9.:-]*$/.test(toDataId(key))),
    seeded,
  );
});

test('a dataId starts with another exactly when its key does', () => {
  fc.assert(
    fc.property(keys, keys, keys, (start, a, b) => {
      const [key, prefix] = [start + a, start + b.slice(0, 1)];
      return toDataId(key).startsWith(toDataId(prefix)) === key.startsWith(prefix);
    }),
    seeded,
  );
});

test('the spelling is the documented one', () => {
  expect(toDataId('fencepost/1a2b/Orders#3.键')).toBe('fencepost.2f1a2b.2f.4frders.233.2e:952e');
});

test('a key that is too long is refused before anything is sent', () => {
  expect(toDataId('/'.repeat(85))).toHaveLength(255);
  expect(() => toDataId(`${'/'.repeat(85)}a`)).toThrow(NotApplied);
});
