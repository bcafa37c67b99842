import type { Verdict } from '../checker/judgement.ts';

/** What came of one file or run. */
export type Ending = Verdict | 'could-not-run';

const codes: [Ending, number][] = [
  ['could-not-run', 2],
  ['violation', 1],
  ['inconclusive', 3],
];

/** The code of the gravest ending. */
export function exitCode(endings: readonly Ending[]): number {
  return codes.find(([ending]) => endings.includes(ending))?.[1] ?? 0;
}
