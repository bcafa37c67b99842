import { z } from 'zod';
import type { Backend, Remote, Timing } from './backend.ts';

const milliseconds = z.coerce.number().int().min(100).max(3_600_000).optional();

/** For a store that we do not know, these bounds depend on how its clients use it, so the user may set them. */
export const boundOptions = z.object({
  'failover-ms': milliseconds.describe('how long the store may take to serve again once every fault is healed'),
  'takeover-ms': milliseconds.describe("how long the store may keep a dead holder's lock"),
});

export type BoundOptions = z.infer<typeof boundOptions>;

export function withBounds(timing: Timing, options: BoundOptions): Timing {
  const { 'failover-ms': failoverMs = timing.failoverMs, 'takeover-ms': takeoverMs = timing.takeoverMs } = options;
  return { ...timing, failoverMs, takeoverMs };
}

/** How to use a service whose protocol we do not know. We can only see that it accepts connections. */
export const anyService = (name: string, [port, ...others]: readonly number[] = []): Remote => ({
  port,
  portOffsets: others.map((other) => other - port),
  schemes: ['tcp', 'tls'],
  inspect: async () => ({ version: name }),
});

/** What `--endpoint` without `--backend` runs on. */
export const tcpService: Backend<BoundOptions> = {
  name: 'tcp',
  options: boundOptions,
  sizes: [],
  timing: (options) => withBounds({ timeoutMs: 1000, ttlMs: 2000, electionMs: 0, failoverMs: 7000 }, options),
  recipe() {
    throw new Error('Fencepost cannot start a service that it knows only by its address');
  },
  needsAdapter: true,
  connect: async () => ({}),
  remote: anyService('a TCP service'),
};
