import { z } from 'zod';
import type { Timing } from '../backend.ts';

const options = z.object({
  reads: z
    .enum(['linearizable', 'serializable'])
    .default('linearizable')
    .describe('whether a node that is cut off from the leader refuses reads, or answers from what it last saw'),
  tokens: z.enum(['on', 'off']).default('on').describe('whether a lease comes with a fencing token'),
});

export type MemoryOptions = z.infer<typeof options>;

const timing: Timing = { timeoutMs: 500, ttlMs: 1000, electionMs: 500, failoverMs: 3000 };

/** A sound replicated store, simulated in this process and in virtual time. */
export const memory = { name: 'memory', options, sizes: [3, 1, 5], timing: (): Timing => timing };
