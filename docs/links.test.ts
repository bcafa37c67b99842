import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { scratch } from '../testing/cli.ts';

const root = fileURLToPath(new URL('..', import.meta.url));

const proseOf = (page) => readFileSync(page, 'utf8').replaceAll(/^```.*?^```/gms, '');

/** The anchors that GitHub gives a page's headings. A heading that repeats gets a number. */
function anchorsOf(page) {
  const slugs = [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .replaceAll(/\]\([^)]*\)/g, '')
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, at) => {
    const repeats = slugs.slice(0, at).filter((earlier) => earlier === slug).length;
    return repeats > 0 ? `${slug}-${repeats}` : slug;
  });
}

/** The links of a page that lead to no file, or to no heading. Links to other sites are not followed. */
function brokenLinksOf(page) {
  const withoutCode = proseOf(page).replaceAll(/`[^`\n]*`/g, '');
  const links = [...withoutCode.matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
  return links.filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path === '' ? page : join(dirname(page), path);
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
}

const pagesIn = (folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((file) => file.endsWith('.md'))
    .map((file) => join(folder, file));

test.each(['README.md', 'examples/kubernetes-job/README.md', ...pagesIn('docs')])('the links of %s resolve', (page) => {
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
