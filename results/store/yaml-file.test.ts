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
