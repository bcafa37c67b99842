import { contract } from './guarantees/contract/judge.ts';
import { election } from './guarantees/election/judge.ts';
import { ownership } from './guarantees/ownership/judge.ts';
import { watch } from './guarantees/watch/judge.ts';
import type { Judge } from './judgement.ts';
import { modelJudges } from './linearizability/linearizable.ts';

/** The judges that the checker brings. Each protocol brings one more. The default comes first. */
export const builtInJudges: readonly Judge[] = [...modelJudges, ownership, contract, watch, election];
