import { sortedBy, type Arrangement, type Item } from './items.ts';

/**
 * First in, first out. An item can go next once its enqueue can begin before every other must have ended, and its
 * dequeue likewise. If none can, the first enqueue to end and the first dequeue to end contradict each other.
 */
export const arrangeQueue: Arrangement = (items, from, _until, placements) => {
  const [byAddCall, byAddEnd] = [sortedBy(items, 'addCall'), sortedBy(items, 'addEnd')];
  const [byRemoveCall, byRemoveEnd] = [sortedBy(items, 'removeCall'), sortedBy(items, 'removeEnd')];
  const [halfReady, placed] = [new Set<Item>(), new Set<Item>()];
  const ready: Item[] = [];
  const meetsOneCondition = (item: Item) => (halfReady.delete(item) ? ready.push(item) : halfReady.add(item));
  let [addsCalled, addsEnded, removesCalled, removesEnded] = [0, 0, 0, 0];
  let [addedAt, removedAt] = [from, from];
  while (placed.size < items.length) {
    while (placed.has(byAddEnd[addsEnded])) addsEnded++;
    while (placed.has(byRemoveEnd[removesEnded])) removesEnded++;
    const [passedOver, taken] = [byAddEnd[addsEnded], byRemoveEnd[removesEnded]];
    while (addsCalled < items.length && byAddCall[addsCalled].addCall <= passedOver.addEnd) {
      meetsOneCondition(byAddCall[addsCalled++]);
    }
    while (removesCalled < items.length && byRemoveCall[removesCalled].removeCall <= taken.removeEnd) {
      meetsOneCondition(byRemoveCall[removesCalled++]);
    }
    const item = ready.pop();
    if (item === undefined) return { kind: 'passed-over', taken, passedOver };
    placed.add(item);
    addedAt = Math.max(addedAt, item.addCall);
    removedAt = Math.max(removedAt, addedAt, item.removeCall);
    placements.push({ op: item.add, at: addedAt }, { op: item.remove, at: removedAt });
  }
  return undefined;
};

/** In any order. The dequeues without an answer come last, and take whatever is left. */
export const arrangeUnordered: Arrangement = (items, from, until, placements) => {
  for (const { add, remove, addCall, removeCall, removeEnd } of items) {
    placements.push({ op: add, at: Math.max(from, addCall) });
    if (removeEnd < Infinity) placements.push({ op: remove, at: removeCall });
  }
  for (const { remove, removeEnd } of items) if (removeEnd === Infinity) placements.push({ op: remove, at: until });
  return undefined;
};
