// Which parts of a long value matter depends on the other values of its violation. So an explanation is first written
// with each value whole, between two marks, and `shortened` then sees them all together.
import { canonical } from '../../history/values.ts';
import type { Violation } from '../../judgement.ts';

/** The text of a value never holds control characters, so these cannot be part of one. */
const [wholeMark, partsMark] = ['\x01', '\x02'];
const marked = new RegExp(`([${wholeMark}${partsMark}])(.*?)\\1`, 'gs');

/** Lengths in characters: what stays at each end of a value, and on each side of a difference. */
const [atEnds, aroundDifference] = [30, 20];
/** Of the parts that may conflict, more than this many would bury the explanation. */
const longestParts = 2000;

/** A value that is only ever compared as a whole, so that it is enough to tell it from the others. */
export function told(value: unknown): string {
  const text = canonical(value);
  return text.length > 2 * atEnds ? `${wholeMark}${text}${wholeMark}` : text;
}

/** The text of a value in which any part may be the one that conflicts, such as a list or a transaction. */
export const toldInParts = (text: string): string => `${partsMark}${text}${partsMark}`;

/** How many characters two texts share at their starts, and then at their ends. */
function sharedEnds(a: readonly string[], b: readonly string[]): [number, number] {
  const most = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < most && a[start] === b[start]) start++;
  while (start + end < most && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  return [start, end];
}

function shorten(text: readonly string[], others: readonly (readonly string[])[], inParts: boolean): string {
  const kept = new Uint8Array(text.length).fill(1, 0, atEnds).fill(1, -atEnds);
  const keep = (from: number, to: number) => kept.fill(1, Math.max(0, from - aroundDifference), to + aroundDifference);
  const shared = others.map((other) => sharedEnds(text, other));
  if (!inParts) {
    for (const [start, end] of shared) if (start >= atEnds && end >= atEnds) keep(start, start);
  } else {
    // Only what all the others have too can go. If too much is left, the places where each difference starts and ends stay.
    const sharedByAll = (side: number) => (shared.length === 0 ? 0 : Math.min(...shared.map((ends) => ends[side])));
    const [from, to] = [sharedByAll(0), text.length - sharedByAll(1)];
    if (to - from <= longestParts) keep(from, to);
    for (const [start, end] of [[from, text.length - to], ...shared]) {
      keep(start, Math.min(start + longestParts / 8, text.length - end));
      keep(Math.max(start, text.length - end - longestParts / 8), text.length - end);
    }
  }
  return text.map((character, at) => (kept[at] ? character : kept[at - 1] ? '…' : '')).join('');
}

/** The violation with its long values shortened, but not where they differ from each other. */
export function shortened(violation: Violation): Violation {
  const { headline, explanation, story, cycle } = violation;
  const sentences = [headline, explanation, ...story.map(({ text }) => text)];
  const texts = new Set(sentences.flatMap((one) => Array.from(one.matchAll(marked), (match) => match[2])));
  const characters = new Map([...texts].map((text) => [text, Array.from(text)]));
  const short = (sentence: string) =>
    sentence.replace(marked, (_, mark: string, text: string) => {
      const others = [...characters].flatMap(([other, list]) => (other === text ? [] : [list]));
      return shorten(Array.from(text), others, mark === partsMark);
    });
  return {
    ...violation,
    headline: short(headline),
    explanation: short(explanation),
    story: story.map((line) => ({ ...line, text: short(line.text) })),
    ...(cycle && { cycle: cycle.map((edge) => ({ ...edge, reason: short(edge.reason) })) }),
  };
}
