// Which term replaced which. A history does not say whose permit a winner took, so with several that is inferred.
import type { Campaign } from '../terms/campaigns.ts';
import { mayCoexist } from './coexist.ts';
import { holderAt } from './holdings.ts';

interface Won extends Campaign {
  ending: string;
  endedAt: number;
  successor?: Won;
}

interface Evidence<Term> {
  /** Whether the store certainly granted `later` after `term`. */
  grantedAfter(this: void, later: Term, term: Term): boolean;
  /** Whether a fault may have cost a term its lease by that time. */
  wasDisturbed(this: void, term: Term, time: number): boolean;
}

/** Sets the successor of each term that has one. The terms are in the order of their wins. */
export function findSuccessors<Term extends Won>(
  terms: readonly Term[],
  permits: number,
  evidence: Evidence<Term>,
): void {
  if (permits > 1) return passPermits(terms, permits, evidence);
  let unreplaced: Term[] = [];
  for (const later of terms) {
    for (const term of unreplaced) {
      const excludes = !mayCoexist([holderAt(term, later.returnedAt), later]);
      if (excludes && evidence.grantedAfter(later, term)) term.successor = later;
    }
    unreplaced = [...unreplaced.filter(({ successor }) => !successor), later];
  }
}

/**
 * Once all permits have been taken, each winner takes one over: that of a term which has resigned, or else of one that
 * has ended otherwise, or else of a holder. Among holders that may have lost theirs it is the one that ends first, so
 * that none is blamed for a loss that another had.
 */
function passPermits<Term extends Won>(
  terms: readonly Term[],
  permits: number,
  { grantedAfter, wasDisturbed }: Evidence<Term>,
): void {
  const taken = new Set<Term>();
  for (const later of terms) {
    if (taken.size === permits) {
      const byEnd = [...taken].sort((a, b) => a.endedAt - b.endedAt);
      const ended = byEnd.filter(({ endedAt }) => endedAt <= later.returnedAt);
      // A win that was held up may be the one whose permit has passed on.
      if (ended.length === 0 && !byEnd.every((term) => grantedAfter(later, term))) continue;
      const former =
        ended.find(({ ending }) => ending === 'resigned') ??
        ended.at(0) ??
        byEnd.find((term) => term.ending === 'lost' || wasDisturbed(term, later.returnedAt)) ??
        byEnd[0];
      former.successor = later;
      taken.delete(former);
    }
    taken.add(later);
  }
}
