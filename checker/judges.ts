import { contract } from './contract/judge.ts';
import type { Judge } from './judgement.ts';
import { casRegister, kv, multiRegister, mutex } from './linearizable.ts';
import { ownership } from './ownership/judge.ts';
import { watch } from './watch/judge.ts';

/** Everything that `--model` can name. */
export const judges: Judge[] = [
  // The default.
  casRegister,
  kv,
  mutex,
  multiRegister,
  ownership,
  contract,
  watch,
];
