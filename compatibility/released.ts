import { readFileSync } from 'node:fs';
import { expect } from 'vitest';

/** What the release printed with `--json`, as `record.mjs` saved it. */
export const answers = JSON.parse(readFileSync(new URL('saved/answers.json', import.meta.url), 'utf8'));

/** Fields of which only the type is promised: sentences, paths and timings. */
const free = new Set(['explanation', 'headline', 'reason', 'text', 'who', 'dir', 'checkMs']);
const listsOfSentences = new Set(['reasons', 'warnings']);
/** Fields whose meaning a further entry would change. */
const exact = new Set(['nemesis', 'key']);

/** Matches an answer that says all that `released` says. It may have more fields and list entries, and other words. */
export function atLeast(released, field = '') {
  if (free.has(field)) return expect.any(released.constructor);
  if (listsOfSentences.has(field)) return expect.arrayContaining(released.map(() => expect.any(String)));
  if (exact.has(field) || released === null || typeof released !== 'object') return released;
  if (Array.isArray(released)) return expect.arrayContaining(released.map((entry) => atLeast(entry)));
  const fields = Object.entries(released).map(([name, value]) => [name, atLeast(value, name)]);
  return expect.objectContaining(Object.fromEntries(fields));
}
