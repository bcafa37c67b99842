import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { scratch } from '../../testing/cli.ts';
import { readYaml } from './yaml-file.ts';

test('where a number is text, it stays as it was typed', async () => {
  const file = join(scratch(), 'store.yaml');
  writeFileSync(file, 'ports: [0x50]\noptions: { version: 7.10, pin: { default: 0123 }, on: true }');
  const { content } = await readYaml(file, z.unknown(), { texts: ['options', 'absent'] });
  expect(content).toEqual({ ports: [80], options: { version: '7.10', pin: { default: '0123' }, on: true } });
});

const lines = (count, spell) => Array.from({ length: count }, (_, n) => spell(n)).join('\n');

test.for([
  ['many keys', `set:\n${lines(60_000, (n) => `  k${n}: 1`)}`, /:100\d: a map has more than 1000 keys/],
  ['many keys in braces', `set: {${lines(2000, (n) => ` k${n},`)}}`, /a map has more than 1000 keys/],
  ['a long list', `[${'1,'.repeat(400_000)}]`, /:1: the file has more than 200000 tokens/],
  ['deep brackets', '['.repeat(100_000), /:1: lists and maps nest more than 50 deep/],
  ['deep dashes', '- '.repeat(100_000), /nest more than 50 deep/],
  ['many aliases', `- &a 1\n${lines(1000, () => '- *a')}`, /:102: the file has more than 100 aliases/],
  ['aliases that multiply', `- &a0 [1]\n${lines(30, (n) => `- &a${n + 1} [*a${n}, *a${n}]`)}`, /yaml:1: .*alias/],
  ['an alias of itself', 'a: 1\nb: &b [*b]', /:2: the alias \*b stands inside what it names/],
  ['a password that reads as an alias', 'a: 1\npassword: *Zq7-alias', /:2: YAML takes \*\*\* for an alias/],
  ['a value in Latin-1', Buffer.from('a: 1\nb: André', 'latin1'), /:2: this line is not UTF-8/],
  ['UTF-16', Buffer.from('\ufeffa: 1\nb: 2', 'utf16le'), /:1: this line is not UTF-8/],
])('a file with %s is refused', async ([, text, message]) => {
  const file = join(scratch(), 'large.yaml');
  writeFileSync(file, text);
  await expect(readYaml(file, z.unknown())).rejects.toThrow(message);
});
