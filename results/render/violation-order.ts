interface Listed {
  guarantee: string;
  accepted?: string;
}

export const newFirst = <One extends Listed>(violations: readonly One[]): One[] =>
  violations.toSorted((a, b) => Number(a.accepted !== undefined) - Number(b.accepted !== undefined));

/** The first violation of each guarantee, and a new one if it has any. */
export function firstOfEach<One extends Listed>(violations: readonly One[]): One[] {
  const seen = new Set<string>();
  return newFirst(violations).filter(({ guarantee }) => !seen.has(guarantee) && seen.add(guarantee));
}
