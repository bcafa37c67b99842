import { z } from 'zod';
import type { Timing } from '../../adapters/backend.ts';
import { claimable, type FaultFacts } from '../../nemesis/choose.ts';

const options = z.object({
  reads: z
    .enum(['linearizable', 'serializable'])
    .default('linearizable')
    .describe('whether a node that is cut off from the leader refuses reads, or answers from what it last saw'),
  store: z
    .enum(['sound', 'async-failover', 'cached-reads', 'refuses-empty', 'retried-cas'])
    .default('sound')
    .describe("a real store's flaw to imitate: Redis's failover, Nacos's cache or its ban on blanks, a client's retry"),
  tokens: z.enum(['on', 'off']).default('on').describe('whether a lease comes with a fencing token'),
});

export type MemoryOptions = z.infer<typeof options>;

const timing: Timing = { timeoutMs: 500, ttlMs: 1000, electionMs: 500, failoverMs: 3000 };

function faults({ store }: MemoryOptions, nodes: number): Pick<FaultFacts, 'survives' | 'cannotApply'> {
  const survivesDataLoss = nodes > 1 && store !== 'async-failover';
  return {
    survives: claimable.filter((name) => name !== 'data-loss' || survivesDataLoss),
    cannotApply: { 'server-clocks': 'the simulated store has no wall clock' },
  };
}

/** A replicated store, sound unless told otherwise, simulated in this process and in virtual time. */
export const memory = { name: 'memory', options, sizes: [3, 1, 5], timing: (): Timing => timing, faults };
