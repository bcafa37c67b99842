import { expect, test } from 'vitest';
import { parseHistory } from './read.ts';

test.for([
  '{:type :invoke, :value [[:append 7 1] [:r 2 nil]], :process 1}',
  '{:type :invoke, :value [3 [[:w :x 1]]], :process 1}',
  '{"type": "invoke", "value": [["r", 2, null]], "process": 1}',
])('a transaction without an "f" points to Elle: %s', (line) => {
  expect(() => parseHistory(`${line}\n`)).toThrow(/has no "f".*"txn".*Elle/);
});

test('another event without an "f" does not', () => {
  expect(() => parseHistory('{:type :invoke, :value [1 2], :process 1}\n')).toThrow(/the name of an operation$/);
});
