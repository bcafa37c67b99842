import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import type { DelayRule } from '../cluster.ts';
import { aimAtClients, type Fault } from '../fault.ts';

/** One request in so many is very late. */
const lateOdds = 12;

/** Delays every message a little, and some requests for so long that the client's later ones can overtake them. */
function unevenDelays(ttlMs: number, seed: number): DelayRule {
  const random = xoroshiro128plus(seed);
  // Near seeds start with the same numbers.
  random.jump();
  return (direction) => {
    const isLate = direction === 'request' && uniformInt(random, 1, lateOdds) === 1;
    const percentOfTtl = isLate ? uniformInt(random, 25, 150) : uniformInt(random, 1, 5);
    return Math.ceil((ttlMs * percentOfTtl) / 100);
  };
}

/** Makes the network between clients and servers slow and uneven. */
export const latency: Fault = {
  name: 'latency',
  effect: 'link',
  actsOn: 'links',
  holdMs: ({ ttlMs }) => 3 * ttlMs,
  async aim(context, choice) {
    let seed = choice.pick;
    return aimAtClients(context, choice, 'began to see uneven delays', ({ link }) =>
      link.delay(unevenDelays(context.ttlMs, seed++)),
    );
  },
};
