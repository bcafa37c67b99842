// The episodes without faults that only a shared or a re-entrant lock has. Lengths are in leases.
import type { Mode } from '../../../checker/guarantees/election/holders/coexist.ts';
import type { Candidate, InnerStep } from '../candidate.ts';
import type { Options } from '../options.ts';

/** What a situation is arranged with. Once a wait has been in vain, `hold` and `sleep` return at once. */
export interface Stage {
  /** The victim and its rivals, and the clients that have taken all the other permits. */
  contenders: readonly Candidate[];
  fillers: readonly Candidate[];
  /** They campaign, and it returns once all of them hold the key. */
  hold(this: void, ...candidates: Candidate[]): Promise<unknown>;
  /** They campaign in turn, and it returns once the last has had time to queue. */
  queue(this: void, ...candidates: Candidate[]): Promise<void>;
  /** They leave, and it returns once they have had their terms. */
  leave(this: void, ...candidates: Candidate[]): Promise<void>;
  sleep(this: void, leases: number): Promise<void>;
}

interface Situation {
  /** The options that it needs. */
  needs: readonly ('permits' | 'modes' | 'reentrant')[];
  /** The modes of its contenders, of which it needs as many. Without `modes=read-write` they have none. */
  modes: Mode[];
  arrange(stage: Stage): Promise<void>;
}

/** Long enough for a hold that is no longer renewed to run out, and for a waiter to take it. */
const outlast = 1.7;

/** The victim takes these steps while a rival waits, and later has a fresh term that must be renewed too. */
const nested = (needs: Situation['needs'], modes: Mode[], steps: InnerStep[]): Situation => ({
  needs,
  modes,
  async arrange({ contenders: [victim, rival], hold, queue, leave, sleep }) {
    victim.innerSteps = (wins) => (wins === 1 ? steps : []);
    await hold(victim);
    await queue(rival);
    await sleep(steps.at(-1)!.age + outlast);
    await leave(victim, rival);
    await hold(victim);
    await queue(rival);
    await sleep(outlast);
  },
});

const twice = (mode: Mode): InnerStep[] => [
  { age: 0.3, f: 'campaign', mode },
  { age: 0.4, f: 'campaign', mode },
  { age: 0.4 + outlast, f: 'resign', mode },
];

/** Two readers hold for long while a writer waits, and then the one at this position leaves. */
const readerLeaves = (position: number): Situation => ({
  needs: ['modes'],
  modes: ['read', 'read', 'write'],
  async arrange({ contenders, hold, queue, leave, sleep }) {
    await hold(contenders[0]);
    await sleep(0.5);
    await hold(contenders[1]);
    await queue(contenders[2]);
    await sleep(outlast);
    await leave(contenders[position]);
    await sleep(outlast);
  },
});

/** The others queue in turn behind the victim, which then leaves. */
const queued = (modes: Mode[]): Situation => ({
  needs: ['modes'],
  modes,
  async arrange({ contenders: [victim, first, second], hold, queue, leave, sleep }) {
    await hold(victim);
    await queue(first, second);
    await sleep(0.3);
    await leave(victim);
    if (modes[1] === 'read' && modes[2] === 'read') await hold(first, second);
  },
});

const readAsWell = { age: 0.3, f: 'campaign', mode: 'read' } as const;

export const situations = {
  'two permits are freed at once': {
    needs: ['permits'],
    modes: ['write', 'write', 'write'],
    async arrange({ contenders: [victim, first, second], fillers, hold, queue, leave, sleep }) {
      await hold(victim);
      await queue(first, second);
      await leave(victim, fillers[0]);
      await hold(first, second);
      await queue(victim);
      await sleep(outlast);
    },
  },
  'all ask at once': {
    needs: ['permits'],
    modes: ['write', 'write'],
    async arrange({ contenders, fillers, leave, sleep }) {
      for (let times = 0; times < 4; times++) {
        await leave(...contenders, ...fillers);
        for (const candidate of [...contenders, ...fillers]) candidate.compete();
        await sleep(0.3);
      }
    },
  },
  'two readers ask at once': {
    needs: ['modes'],
    modes: ['read', 'read'],
    async arrange({ contenders: [victim, other], hold, sleep }) {
      await hold(victim, other);
      await sleep(0.3);
    },
  },
  'the first reader leaves': readerLeaves(0),
  'the second reader leaves': readerLeaves(1),
  'a reader and then a writer wait': queued(['write', 'read', 'write']),
  'a writer and then a reader wait': queued(['write', 'write', 'read']),
  'two readers wait': queued(['write', 'read', 'read']),
  're-entry': nested(['reentrant'], ['write', 'write'], twice('write')),
  're-entry of a reader': nested(['reentrant', 'modes'], ['read', 'write'], twice('read')),
  downgrade: nested(['reentrant', 'modes'], ['write', 'write'], [readAsWell, { age: 0.5, f: 'resign', mode: 'write' }]),
  'a writer also reads': nested(
    ['reentrant', 'modes'],
    ['write', 'read'],
    [readAsWell, { age: 0.5, f: 'resign', mode: 'read' }],
  ),
} satisfies Record<string, Situation>;

export type SituationName = keyof typeof situations;

export const situationNames = Object.keys(situations) as SituationName[];

export function canArrange(name: SituationName, options: Options, clients: number): boolean {
  const { needs, modes }: Situation = situations[name];
  const { permits = 1, reentrant } = options;
  const given = { permits: permits > 1, modes: options.modes === 'read-write', reentrant: reentrant === 'on' };
  return needs.every((option) => given[option]) && modes.length + permits - 1 <= clients;
}
