import { actorOf, type Fault, aimAtClients } from '../fault.ts';

/** Far more than a working clock drifts, and within what the protocols allow for. */
const percent = 4;

/** Makes the clocks of a protocol's processes run fast or slow. */
export const clockDrift: Fault = {
  name: 'clock-drift',
  effect: 'clock',
  actsOn: 'actors',
  occupies: 'clock',
  holdMs: ({ ttlMs }) => 1.6 * ttlMs,
  async aim(context, choice) {
    const [sign, word] = (choice.offset + choice.round) % 2 === 0 ? [1, 'gain'] : [-1, 'lose'];
    return aimAtClients(context, choice, `began to ${word} ${percent}% on true time`, (client) =>
      actorOf(client, 'drift').drift((sign * percent) / 100),
    );
  },
};
