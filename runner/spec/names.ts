import { anyOf } from '../../nemesis/lists.ts';

/** Looks up a name that the user typed. */
export function named<Item extends { name: string }>(kind: string, items: readonly Item[], name: string): Item {
  const found = items.find((item) => item.name === name);
  if (!found) throw new Error(`there is no ${kind} "${name}"; choose ${anyOf(items.map((item) => item.name))}`);
  return found;
}
