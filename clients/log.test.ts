import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { boundedLog } from './log.ts';

test('lines that come together make one write, and a full log says so once', async () => {
  const writes = [];
  const log = boundedLog((text) => writes.push(text));
  for (const texts of [['a\n', 'b\n'], ['x'.repeat(60 * 2 ** 20)], ['late']]) {
    texts.forEach(log);
    await setImmediate();
  }
  expect(writes).toHaveLength(2);
  expect(writes[0]).toBe('a\nb\n');
  expect(writes[1].length).toBeLessThan(51 * 2 ** 20);
  expect(writes[1].slice(-30)).toContain('this log is full');
});
