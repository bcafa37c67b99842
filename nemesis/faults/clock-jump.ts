import { healAll } from '../cluster.ts';
import { actorOf, aimAtClients, aimAtNode, type Fault, type Injection } from '../fault.ts';

/** Far enough that every lease seems to have run out, or to have only just begun. */
const jumpTtls = 10;

const jumped = (seconds: number): string =>
  `saw the time jump ${Math.abs(seconds)} s ${seconds > 0 ? 'ahead' : 'back'}`;

/**
 * Moves the wall clock of one server, and those of half of the clients the other way, wherever a clock can be moved.
 * Healing moves them back, which is a second jump. Timers and monotonic clocks are left alone.
 */
export const clockJump: Fault = {
  name: 'clock-jump',
  effect: 'clock',
  actsOn: 'clocks',
  occupies: 'clock',
  holdMs: ({ ttlMs }) => 2 * ttlMs,
  async aim(context, choice) {
    const { servers, clients, ttlMs } = context;
    const seconds = Math.ceil((jumpTtls * ttlMs) / 1000) * ((choice.offset + choice.round) % 2 === 0 ? 1 : -1);
    const nodes = choice.targets?.filter((name) => servers?.nodes.includes(name));
    const clientNames = choice.targets?.filter((name) => !servers?.nodes.includes(name));

    const parts: Injection[] = [];
    const clocks = servers?.clocks;
    if (clocks && nodes?.length !== 0) {
      const inject = (_: unknown, node: string) => clocks.jump(node, 1000 * seconds);
      parts.push(await aimAtNode(context, { ...choice, targets: nodes }, jumped(seconds), inject));
    }
    if (clients.some(({ actor }) => actor?.jumpClock !== undefined) && clientNames?.length !== 0) {
      parts.push(
        aimAtClients(context, { ...choice, targets: clientNames }, jumped(-seconds), (client) =>
          actorOf(client, 'jumpClock').jumpClock(-1000 * seconds),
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
