import { z } from 'zod';
import { healAll } from '../cluster.ts';
import { actorOf, type Fault, type Injection, onClients, onNode } from '../fault.ts';

/** Far enough that every lease seems to have run out, or to have only just begun. */
const jumpTtls = 10;

const direction = z.enum(['ahead', 'back'], 'choose ahead or back').optional();
const parameters = z.object({ 'server-clock': direction, 'client-clock': direction });

/**
 * Moves the wall clock of a server, and those of clients, wherever a clock can be moved. Healing moves them back, which
 * is a second jump. Timers and monotonic clocks are left alone.
 */
export const clockJump: Fault<z.infer<typeof parameters>> = {
  name: 'clock-jump',
  effect: 'clock',
  nodes: { count: 'one', claim: 'explicit', needs: 'server-clocks' },
  clients: { needs: 'move-clock' },
  occupies: 'clock',
  holdMs: ({ ttlMs }) => 2 * ttlMs,
  parameters,
  draw: ({ offset, nth }) =>
    (offset + nth) % 2 === 0
      ? { 'server-clock': 'ahead', 'client-clock': 'back' }
      : { 'server-clock': 'back', 'client-clock': 'ahead' },
  aim(strike, { 'server-clock': ofServer = 'ahead', 'client-clock': ofClients = 'back' }) {
    const seconds = Math.ceil((jumpTtls * strike.ttlMs) / 1000);
    const byMs = { ahead: 1000 * seconds, back: -1000 * seconds };
    const jumped = `saw the time jump ${seconds} s`;
    const clocks = strike.servers?.clocks;
    const clients = strike.clients.filter(({ actor }) => actor?.jumpClock !== undefined);

    const parts: Injection[] = [];
    if (clocks && strike.nodes.length > 0) {
      parts.push(onNode(strike, `${jumped} ${ofServer}`, (_, node) => clocks.jump(node, byMs[ofServer])));
    }
    if (clients.length > 0) {
      parts.push(
        onClients({ ...strike, clients }, `${jumped} ${ofClients}`, (client) =>
          actorOf(client, 'jumpClock').jumpClock(byMs[ofClients]),
        ),
      );
    }
    if (parts.length === 0) return { whyNot: 'the wall clock of none of its targets can be moved' };
    return {
      description: parts.map(({ description }) => description).join(', and '),
      targets: parts.flatMap(({ targets }) => targets),
      inject: async () => healAll(await Promise.all(parts.map((part) => part.inject()))),
    };
  },
};
