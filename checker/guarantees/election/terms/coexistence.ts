import type { Campaign } from './campaigns.ts';

/** Whether these terms on one key may all be held at once. Every guarantee compares only terms that may not. */
export const mayCoexist = (terms: readonly Campaign[]): boolean => terms.length < 2;
