import type { Judge } from './judgement.ts';
import { casRegister } from './linearizable.ts';

/** Everything that `--model` can name. */
export const judges: Judge[] = [
  // The default.
  casRegister,
];
