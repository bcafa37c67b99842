import { z } from 'zod';
import type { Heal, Servers } from '../cluster.ts';
import { type Fault, onNode, pastFailover, type Strike } from '../fault.ts';

const parameters = z.object({ data: z.enum(['empty', 'earlier'], 'choose empty or earlier').optional() });

/** Copies a node's data, lets the node work on for a TTL, and then restarts it on the copy. */
async function rollBack(servers: Servers, node: string, { clock, ttlMs }: Strike): Promise<Heal> {
  const restartOnCopy = await servers.copyData(node);
  const healing = new AbortController();
  const restarted = clock.sleep(ttlMs, healing.signal).then(restartOnCopy);
  // Healing reports a failure.
  restarted.catch(() => {});
  return async () => {
    healing.abort();
    return (await restarted)();
  };
}

/**
 * Restarts a node on empty or on earlier data. It comes back at once, because that is the dangerous case: no failover
 * has replaced it, and the leases that it has forgotten are still in use.
 */
export const dataLoss: Fault<z.infer<typeof parameters>> = {
  name: 'data-loss',
  effect: 'servers',
  nodes: { count: 'one', claim: 'explicit' },
  occupies: 'process',
  holdMs: pastFailover,
  parameters,
  // Every second one strikes the leader, so four give it, and any node, both kinds of loss.
  draw: ({ nth }) => ({ data: (['empty', 'earlier', 'earlier', 'empty'] as const)[nth % 4] }),
  aim: (strike, { data = 'empty' }) =>
    data === 'empty'
      ? onNode(strike, 'was restarted on empty data', (servers, node) => servers.restartEmpty(node))
      : onNode(strike, 'had its data copied, and was soon restarted on that copy', (servers, node) =>
          rollBack(servers, node, strike),
        ),
};
