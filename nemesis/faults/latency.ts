import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { z } from 'zod';
import { type Fault, onClients, onMessage } from '../fault.ts';
import type { Rule } from '../rule.ts';
import type { Place } from '../trigger.ts';

/** One request in so many is very late. */
const lateOdds = 12;

const parameters = z.object({ seed: z.int32('give a whole number').optional() });

/** Delays every message a little, and some requests for so long that the client's later ones can overtake them. */
function unevenDelays(ttlMs: number, seed: number): Rule {
  const random = xoroshiro128plus(seed);
  // Near seeds start with the same numbers.
  random.jump();
  return ({ direction }) => {
    const isLate = direction === 'to-server' && uniformInt(random, 1, lateOdds) === 1;
    const percentOfTtl = isLate ? uniformInt(random, 25, 150) : uniformInt(random, 1, 5);
    return Math.ceil((ttlMs * percentOfTtl) / 100);
  };
}

/** Holds the place's request. Without a request, it holds any. */
const holdingRequest =
  ({ request }: Place): Rule =>
  ({ kind, number }) =>
    kind === 'request' && (!request || number === request.number) ? Infinity : 0;

/** Makes the network between clients and servers slow and uneven. */
export const latency: Fault<z.infer<typeof parameters>> = {
  name: 'latency',
  effect: 'link',
  clients: { needs: 'link' },
  holdMs: ({ ttlMs }) => 3 * ttlMs,
  parameters,
  draw: ({ pick }) => ({ seed: pick }),
  aim: (strike, { seed = 0 }) =>
    strike.place
      ? onMessage(strike, 'request', 'was late', holdingRequest(strike.place))
      : onClients(strike, 'began to see uneven delays', ({ link }) => link.apply(unevenDelays(strike.ttlMs, seed++))),
};
