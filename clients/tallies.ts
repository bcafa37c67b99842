import { type Method, methods } from '../adapters/methods.ts';

/** How the calls of one method have ended. */
export interface CallTally {
  calls: number;
  answers: number;
  errors: number;
  lastError?: string;
  /** The answers that confirmed a write or a grant, and those of them during which the client's link carried nothing. */
  writes: number;
  unsentWrites: number;
}

/** Those of one client of a user's adapter, over all its restarts. */
export type CallTallies = Record<Method, CallTally>;

export const emptyTallies = (): CallTallies =>
  Object.fromEntries(
    methods.map((method) => [method, { calls: 0, answers: 0, errors: 0, writes: 0, unsentWrites: 0 }]),
  ) as CallTallies;
