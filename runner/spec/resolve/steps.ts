import fc from 'fast-check';
import { slot } from '../../../checker/slot.ts';
import type { Workload } from '../../../workloads/workload.ts';

/** What a drawn value and a written one must share. Names such as `k0` and `k7` are alike. */
function kindOf(value: unknown): string {
  if (typeof value === 'string') return `"${value.replace(/\d+/g, '0')}"`;
  if (value === null) return 'null';
  if (typeof value !== 'object') return typeof value;
  return Array.isArray(value) ? 'list' : `{${Object.keys(value).sort().join()}}`;
}

/** Every part of a value. Parts have the same `place` if they differ only in their positions in lists. */
function* partsOf(
  value: unknown,
  within = '',
  path: PropertyKey[] = [],
): Generator<{ value: unknown; place: string; path: PropertyKey[] }> {
  const place = `${within} ${kindOf(value)}`;
  yield { value, place, path };
  if (typeof value !== 'object' || value === null) return;
  for (const [key, part] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    yield* partsOf(part, typeof key === 'string' ? `${place}.${key}` : place, [...path, key]);
  }
}

/** The path to the first part of written steps that is unlike any that the workload draws for itself. */
export function misfitInSteps(
  steps: unknown,
  workload: Workload,
  options: unknown,
  clients: number,
): PropertyKey[] | undefined {
  if (workload.episodes) return workload.episodes.steps.safeParse(steps).error?.issues[0].path;
  /** The numbers, or the lengths of the lists, that were drawn in each place. */
  const drawn = new Map<string, Set<unknown>>();
  const sample = (count: number) => fc.sample(workload.plan(count, options), { seed: 0, numRuns: 5 });
  for (const { value, place } of [clients, clients + 1].flatMap(sample).flatMap((one) => [...partsOf(one)])) {
    slot(drawn, place, () => new Set()).add(Array.isArray(value) ? value.length : value);
  }
  return [...partsOf(steps)].find(({ value, place, path }) => {
    const alike = drawn.get(place);
    if (!alike) return true;
    if (typeof value === 'number') return value < (alike.has(0) ? 0 : 1);
    const hasOneForEachClient = alike.size === 2 && alike.has(clients) && alike.has(clients + 1);
    return Array.isArray(value) && value.length < (hasOneForEachClient ? clients : Math.min(path.length, 1));
  })?.path;
}
