import { z } from 'zod';

const milliseconds = z.coerce.number().int().min(100).max(3_600_000).optional();

const fields = z.object({
  keys: z.coerce
    .number()
    .int()
    .min(1)
    .max(1000)
    .optional()
    .describe(
      'the most episodes at a time, by default as many as the machine carries; in a plain scenario, how many keys (3)',
    ),
  'takeover-ms': milliseconds.describe(
    "how long the store may keep a dead holder's lock; by default the backend's, or the TTL",
  ),
  'work-ms': milliseconds.describe('the longest term, for a lock that is not meant to renew'),
  identity: z
    .enum(['fresh', 'stable'])
    .optional()
    .describe(
      'whether a client takes a new name for each campaign, or keeps one; by default fresh, and crashes try both',
    ),
  'resign-after-loss': z
    .enum(['on', 'off'])
    .default('on')
    .describe('whether a client resigns after it has lost the lead'),
  permits: z.coerce
    .number()
    .int()
    .min(1)
    .max(20)
    .optional()
    .describe('how many clients may hold a key at once, for a semaphore'),
  modes: z.enum(['exclusive', 'read-write']).optional().describe('whether clients campaign as readers and writers'),
  reentrant: z.enum(['on', 'off']).optional().describe('whether a holder campaigns again for the key that it holds'),
});

export const options = fields.refine(({ permits = 1, modes }) => permits === 1 || modes !== 'read-write', {
  path: ['permits'],
  message: 'a read-write lock has no permits; leave out one of permits and modes',
});

export type Options = z.infer<typeof options>;
