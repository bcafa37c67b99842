import type { Operation } from '../../../checker/history/history.ts';

const answeredByNo = new Set(['acquire', 'heartbeat', 'campaign', 'leads']);

/** The store answered no. That is the store at work, and no error. */
export function isRefusal({ f, outcome, error }: Operation): boolean {
  if (outcome !== 'fail') return false;
  return error === undefined ? answeredByNo.has(f) : error === 'mismatch' || error === 'fenced';
}

/** A failure without a reason is neither: Jepsen's logs write a refused CAS that way. */
export const isError = (operation: Operation): boolean =>
  operation.outcome === 'info' ||
  (operation.outcome === 'fail' && operation.error !== undefined && !isRefusal(operation));
