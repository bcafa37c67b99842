import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printable } from './printable.ts';
import { shellLine } from './wording.ts';

const pieces = [...Array.from('\n\n\r\t\x01\x1b\x7f\u0085\u202e\u2028 \'"\\%$`!*~#-7aé😀'), '$(exit)', '\\n', '%s'];
const word = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 });
const words = ['cd app\n./adapter\n\n', '-\n', '\n', '', ...fc.sample(word, { seed: 1, numRuns: 150 })];

test.each(['sh', 'bash'])('%s reads a printed line as the words that it was made of', async (shell) => {
  const printed = printable(shellLine(['printf', '%s\\0', ...words]));
  const { stdout } = await execa(shell, ['-c', printed]);
  expect(stdout.split('\0')).toEqual([...words, '']);
});
