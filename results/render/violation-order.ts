import { slot } from '../../checker/slot.ts';

interface Listed {
  guarantee: string;
  accepted?: string;
}

export const newFirst = <One extends Listed>(violations: readonly One[]): One[] =>
  violations.toSorted((a, b) => Number(a.accepted !== undefined) - Number(b.accepted !== undefined));

/** The violations by guarantee and anomaly. Judges list the worst first, and a new one comes before those accepted. */
export function byKind<One extends Listed & { anomaly: string }>(violations: readonly One[]): One[][] {
  const kinds = new Map<string, One[]>();
  for (const one of newFirst(violations)) slot(kinds, `${one.guarantee} ${one.anomaly}`, () => []).push(one);
  return [...kinds.values()];
}

/** The first violation of each guarantee, and a new one if it has any. */
export function firstOfEach<One extends Listed>(violations: readonly One[]): One[] {
  const seen = new Set<string>();
  return newFirst(violations).filter(({ guarantee }) => !seen.has(guarantee) && seen.add(guarantee));
}
