import type { Judge } from '../judgement.ts';

/** @deprecated The register's judge looks behind its first violation by itself. */
export const unmasking = (judge: Judge): Judge => judge;
