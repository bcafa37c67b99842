import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addSecrets } from '../../secrets/mask.ts';
import { scratch } from '../../testing/cli.ts';
import { appendLog, HistoryWriter } from './run-folder.ts';

addSecrets(['Zq7/hüsh"', '1', 'ok']);

test('a log is masked wherever its text is split', () => {
  const text = 'é Zq7/hüsh" and 12\nZq7%2Fh%C3%BCsh%22 redis://:other@host Zq7 is no secret';
  for (const size of [1, 2, 5, 100]) {
    const dir = scratch();
    for (let at = 0; at < text.length; at += size) appendLog(dir, 'c0', text.slice(at, at + size));
    expect(readFileSync(join(dir, 'logs/c0.log'), 'utf8')).toBe('é *** and 12\n*** redis://:***@host Zq7 is no secret');
  }
});

test('a secret is masked at the end of a line of any length', () => {
  const dir = scratch();
  const long = 'x'.repeat(200_000);
  for (const piece of [`${long}Zq`, '7/hüsh"\n']) appendLog(dir, 'c0', piece);
  expect(readFileSync(join(dir, 'logs/c0.log'), 'utf8')).toBe(`${long}***\n`);
});

test('a history loses a secret that a store returned, and keeps the words and numbers that are judged', () => {
  const history = new HistoryWriter(scratch());
  const read = (value) => JSON.stringify({ index: 1, process: 1, type: 'ok', f: 'get', key: '1', value });
  for (const value of ['1', ['ok', 'was Zq7/hüsh"']]) history.write(read(value));
  history.close();
  expect(readFileSync(history.path, 'utf8')).toBe(`${read('1')}\n${read(['ok', 'was ***'])}\n`);
});
