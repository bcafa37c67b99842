/** A pass that rests on this many operations or more gets no remark. */
export const handful = 20;

/** Whether `count` operations are so few among `total` that a pass should say that it rests on them. */
export function isVeryFew(count: number, total: number): boolean {
  return count < handful && count * 20 < total;
}
