import { z } from 'zod';
import type { Backend, Remote } from './backend.ts';

/** How to use a service whose protocol we do not know. We can only see that it accepts connections. */
export const anyService = (name: string, [port, ...others]: readonly number[] = []): Remote => ({
  port,
  portOffsets: others.map((other) => other - port),
  schemes: ['tcp', 'tls'],
  inspect: async () => ({ version: name }),
});

/** What `--endpoint` without `--backend` runs on. */
export const tcpService: Backend = {
  name: 'tcp',
  options: z.object({}),
  sizes: [],
  timing: () => ({ timeoutMs: 1000, ttlMs: 2000, electionMs: 0, failoverMs: 7000 }),
  recipe() {
    throw new Error('Fencepost cannot start a service that it knows only by its address');
  },
  needsAdapter: true,
  connect: async () => ({}),
  remote: anyService('a TCP service'),
};
