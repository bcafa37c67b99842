import type { Judge } from './judgement.ts';
import { casRegister } from './linearizable.ts';
import { ownership } from './ownership/judge.ts';

/** Everything that `--model` can name. */
export const judges: Judge[] = [
  // The default.
  casRegister,
  ownership,
];
