import type { UnknownGroup } from './alike.ts';

/** An amount for each measure. */
export type Amounts = readonly number[];

const deepestNumber = 4;
/** An operation that changes more numbers than this moves them, as in a list, and does not add to them. */
const mostChanges = 8;
const largestCost = 2 ** 20;

function addNumbers(sums: Map<string, number>, data: unknown, sign: number, path = '', depth = 0): void {
  if (typeof data === 'number' || typeof data === 'bigint') sums.set(path, (sums.get(path) ?? 0) + sign * Number(data));
  if (typeof data !== 'object' || data === null || depth === deepestNumber) return;
  for (const [name, field] of data instanceof Map ? data : Object.entries(data)) {
    addNumbers(sums, field, sign, `${path}/${typeof name === 'object' ? '' : String(name)}`, depth + 1);
  }
}

/** By how much a group's example changes each number in the state. */
function changesOf({ example = [0, 0] }: UnknownGroup): Map<string, number> {
  const sums = new Map<string, number>();
  addNumbers(sums, example[0], -1);
  addNumbers(sums, example[1], 1);
  const changes = [...sums].filter(([, change]) => Math.abs(change) > 0);
  return new Map(changes.length > mostChanges ? [] : changes);
}

/**
 * What an operation of each group costs, by several measures. It costs one of all unknown operations, one of its own
 * group, and as much as it raises or lowers each number in the state, such as a balance, and each sum of two. Those are
 * guesses from one example. No verdict depends on them, as long as every cost is an integer from 0 up.
 */
export function costsOf(groups: readonly UnknownGroup[]): Amounts[] {
  const changes = groups.map(changesOf);
  const paths = [...new Set(changes.flatMap((ofGroup) => [...ofGroup.keys()]))];
  const paired = paths.length > mostChanges ? [] : paths;
  const pairs = paired.flatMap((path, nth) => paired.slice(0, nth).map((other) => [path, other]));
  const sums = [...paths.map((path) => [path]), ...pairs];
  return changes.map((ofGroup, group) => [
    1,
    ...groups.map((_, other) => (other === group ? 1 : 0)),
    ...sums
      .map((sum) => sum.reduce((change, path) => change + (ofGroup.get(path) ?? 0), 0))
      .flatMap((change) => [change, -change])
      .map((change) => (change > 0 ? Math.min(Math.ceil(change), largestCost) | 0 : 0)),
  ]);
}
