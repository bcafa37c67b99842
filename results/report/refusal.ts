import type { Operation } from '../../checker/history.ts';

const refusals = new Set<unknown>([undefined, 'mismatch', 'fenced']);

/** The store answered no. That is the store at work, and no error. */
export const isRefusal = ({ outcome, error }: Operation): boolean => outcome === 'fail' && refusals.has(error);
