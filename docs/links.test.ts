import { mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { scratch } from '../testing/cli.ts';
import { brokenLinksOf, pagesIn } from '../testing/links.ts';

const root = fileURLToPath(new URL('..', import.meta.url));

test.each(pagesIn(root).map((page) => relative(root, page)))('the links of %s resolve', (page) => {
  expect(brokenLinksOf(join(root, page))).toEqual([]);
});

test('a missing file and a missing heading are found', () => {
  const folder = scratch();
  mkdirSync(join(folder, 'sub'));
  writeFileSync(join(folder, 'sub/other.md'), "# What's `all`?\n## Twice\n## Twice\n```sh\n# comment\n```\n");
  const sound = ['sub', '#top', 'sub/other.md#whats-all', 'sub/other.md#twice-1', 'https://example.org/#x'];
  const broken = ['gone.md', '#bottom', 'sub/other.md#twice-2', 'sub/other.md#comment'];
  const links = [...sound, ...broken].map((link) => `[\`text\`](${link})`);
  writeFileSync(join(folder, 'page.md'), ['# Top', ...links].join('\n'));
  expect(brokenLinksOf(join(folder, 'page.md'))).toEqual(broken);
});
