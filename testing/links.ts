import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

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
export function brokenLinksOf(page) {
  const withoutCode = proseOf(page).replaceAll(/`[^`\n]*`/g, '');
  const links = [...withoutCode.matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
  return links.filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path === '' ? page : join(dirname(page), path);
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
}

/** The Markdown files in and below a folder, without those that were fetched or built. */
export const pagesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    const isOurs = !/^(\.|node_modules$|dist$|target$|fencepost-runs$)/.test(entry.name);
    if (entry.isDirectory() && isOurs) return pagesIn(path);
    return path.endsWith('.md') ? [path] : [];
  });
