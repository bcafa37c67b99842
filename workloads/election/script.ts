import { z } from 'zod';
import { situationNames } from './holders/situations.ts';

/** What a client is doing. It is `campaigning` for a free key, and `taking-over` once the leader before it resigns. */
export const phases = ['campaigning', 'waiting', 'taking-over', 'leading', 'resigning'] as const;

export type Phase = (typeof phases)[number];

const count = z.int().min(0).max(10_000);

const script = z.strictObject({
  /** The phase into which the victim is brought. */
  phase: z.enum(phases),
  /** Which client of the group is the victim. By default the first. */
  victim: count.optional(),
  /** With `leave`, a rival takes the key during the fault and frees it again. */
  rivals: z.enum(['stay', 'leave']).optional(),
  /** For how many leases the victim leads before it resigns, or waits before it takes over. */
  leases: z.number().min(0).max(100_000).optional(),
  /** How many terms the victim has first, by itself. */
  wins: count.optional(),
  /** The victim cancels its campaign at this request of the phase or, with 0, once its rivals have queued. */
  cancel: count.optional(),
  identity: z.enum(['fresh', 'stable']).optional(),
  /** With `modes=read-write`, the modes of the victim and then of its rivals. The last is also that of any further ones. */
  modes: z
    .array(z.enum(['read', 'write']))
    .min(1)
    .optional(),
  /** Steps for several holders, which take the place of the usual ones. */
  situation: z.enum(situationNames).optional(),
  /** How many of a scenario's faults belong to this episode. By default, all that are left. */
  faults: count.optional(),
});

/** What the clients of one episode do. */
export type Script = z.infer<typeof script>;

const search = z.strictObject({
  /** The faults that may follow another. */
  second: z.array(z.string()),
  budgetMs: z.number().positive().optional(),
  /** A shard's share, each as `fault/phase`. */
  only: z.array(z.string()).optional(),
});

export type SearchSteps = z.infer<typeof search>;

/**
 * A plan's `steps`: the scripts of some episodes, or the search that tries each of the plan's faults at every request.
 * Without either, the faults say whether the plan is one episode or a plain scenario.
 */
export const steps = z
  .strictObject({ episodes: z.array(script).min(1).max(100), search })
  .partial()
  .nullable();

export type Steps = z.infer<typeof steps>;
