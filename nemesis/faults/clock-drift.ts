import { z } from 'zod';
import { actorOf, type Fault, onClients, pastLease } from '../fault.ts';

/** Far more than a working clock drifts, and within what the protocols allow for. */
const percent = 4;

const parameters = z.object({ drift: z.enum(['fast', 'slow'], 'choose fast or slow').optional() });

/** Makes the clocks of a protocol's processes run fast or slow. */
export const clockDrift: Fault<z.infer<typeof parameters>> = {
  name: 'clock-drift',
  effect: 'clock',
  clients: { needs: 'drift' },
  occupies: 'clock',
  holdMs: pastLease,
  parameters,
  draw: ({ offset, nth }) => ({ drift: (offset + nth) % 2 === 0 ? 'fast' : 'slow' }),
  aim(strike, { drift = 'fast' }) {
    const [sign, word] = drift === 'fast' ? [1, 'gain'] : [-1, 'lose'];
    return onClients(strike, `began to ${word} ${percent}% on true time`, (client) =>
      actorOf(client, 'drift').drift((sign * percent) / 100),
    );
  },
};
