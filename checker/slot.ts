/** A map's entry, made on first use. */
export function slot<Key, Item>(map: Map<Key, Item>, key: Key, make: () => NoInfer<Item>): Item {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}
