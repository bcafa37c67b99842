import fc from 'fast-check';
import type { Workload } from '../../../workloads/workload.ts';

/** What a drawn value and a written one must share. Names such as `k0` and `k7` are alike. */
function kindOf(value: unknown): string {
  if (typeof value === 'string') return `"${value.replace(/\d+/g, '0')}"`;
  if (value === null) return 'null';
  if (typeof value !== 'object') return typeof value;
  return Array.isArray(value) ? 'list' : `{${Object.keys(value).sort().join()}}`;
}

/** The path of the first place in which `value` is unlike all of the `samples`. */
function misfitIn(value: unknown, samples: unknown[], clients: number, depth = 0): PropertyKey[] | undefined {
  const alike = samples.filter((sample) => kindOf(sample) === kindOf(value));
  if (alike.length === 0) return [];
  if (typeof value === 'number') return value >= (alike.includes(0) ? 0 : 1) ? undefined : [];
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value)) {
    const lengths = [...new Set((alike as unknown[][]).map(({ length }) => length))];
    const hasOneForEachClient = String(lengths) === String([clients, clients + 1]);
    if (value.length < (hasOneForEachClient ? clients : Math.min(depth, 1))) return [];
  }
  const items = Array.isArray(value) && alike.flat();
  for (const [key, part] of items ? (value as unknown[]).entries() : Object.entries(value)) {
    const others = items || alike.map((sample) => (sample as Record<string, unknown>)[key]);
    const path = misfitIn(part, others, clients, depth + 1);
    if (path) return [key, ...path];
  }
  return undefined;
}

/** Where written steps are unlike any that the workload draws for itself, if they are. */
export function misfitInSteps(steps: unknown, workload: Workload, options: unknown, clients: number) {
  const samples = [clients, clients + 1].flatMap((count) =>
    fc.sample(workload.plan(count, options), { seed: 0, numRuns: 10 }),
  );
  return misfitIn(steps, samples, clients);
}
