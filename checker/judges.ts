import { contract } from './contract/judge.ts';
import type { Judge } from './judgement.ts';
import { casRegister, kv, multiRegister, mutex } from './linearizable.ts';
import { ownership } from './ownership/judge.ts';
import { assignment } from './protocols/assignment/judge.ts';
import { deployFailover } from './protocols/deploy-failover.ts';
import { discovery } from './protocols/discovery.ts';
import { standbyLock } from './protocols/standby-lock/judge.ts';
import { viewBarrier } from './protocols/view-barrier.ts';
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
  assignment,
  deployFailover,
  viewBarrier,
  discovery,
  standbyLock,
];
