import type { Heal, Servers } from '../cluster.ts';
import { aimAtNode, type Fault, type FaultContext } from '../fault.ts';

/** Copies a node's data, lets the node work on for a TTL, and then restarts it on the copy. */
async function rollBack(servers: Servers, node: string, { clock, ttlMs }: FaultContext): Promise<Heal> {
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
export const dataLoss: Fault = {
  name: 'data-loss',
  effect: 'servers',
  actsOn: 'servers',
  occupies: 'process',
  holdMs: ({ electionMs, ttlMs }) => electionMs + 1.5 * ttlMs,
  aim(context, choice) {
    // Even rounds aim at the leader, so four rounds give it, and any node, both kinds of loss.
    const { data = (['empty', 'earlier', 'earlier', 'empty'] as const)[choice.round % 4] } = choice;
    return data === 'empty'
      ? aimAtNode(context, choice, 'was restarted on empty data', (servers, node) => servers.restartEmpty(node))
      : aimAtNode(context, choice, 'had its data copied, and was soon restarted on that copy', (servers, node) =>
          rollBack(servers, node, context),
        );
  },
};
