import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scratch } from '../../testing/cli.ts';
import { replaceFile } from './replace-file.ts';

test('a link stays a link, and the file keeps its permissions', () => {
  const [file, link] = ['file', 'link'].map((name) => join(scratch(), name));
  writeFileSync(file, 'old');
  chmodSync(file, 0o600);
  symlinkSync(file, link);
  replaceFile(link, 'new');
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([
    'new',
    0o600,
    true,
  ]);
});

test('a write that stops halfway leaves the old file whole, and nothing beside it', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'known.yaml'), 'old');
  const built = fileURLToPath(new URL('../../dist/results/store/replace-file.js', import.meta.url));
  const script = `import(process.argv[1]).then(({ replaceFile }) => replaceFile('known.yaml', 'x'.repeat(9000)))`;
  // The limit on a file's size cuts the write short, as a full disk does.
  const { stderr } = await execa('sh', ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, '-e', script, built], {
    cwd,
    reject: false,
  });
  expect(stderr).toContain('cannot write known.yaml (EFBIG); the file is as it was');
  expect(readdirSync(cwd)).toEqual(['known.yaml']);
  expect(readFileSync(join(cwd, 'known.yaml'), 'utf8')).toBe('old');
});
