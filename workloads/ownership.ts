// Clients contend for the leases of a few keys. An owner heartbeats, and acts on the thing that the lease protects for
// as long as its own clock says that the lease holds. Then it releases, or crashes, or stalls past its lease and comes
// back at the worst moment as if nothing had happened. Every acquire has a fresh owner id, so that no late release can
// end a newer grant.
import fc from 'fast-check';
import { z } from 'zod';
import { ownership as judge } from '../checker/guarantees/ownership/judge.ts';
import { acquire, type Grant, heartbeat, release } from './lease-operations.ts';
import { Resource } from './resource.ts';
import type { WorkloadContext, Workload } from './workload.ts';
import type { Client } from './client.ts';

const options = z.object({
  keys: z.coerce.number().int().min(1).max(1000).default(3).describe('how many keys the clients contend for'),
});

/**
 * When a stalled owner comes back. While a rival holds the key, a careless release or heartbeat takes it from the rival.
 * Just after a rival has released it, a careless heartbeat finds it free and revives the lost lease.
 */
const stalls = ['stall-until-taken', 'stall-until-freed'] as const;
type Stall = (typeof stalls)[number];

/** One attempt at owning a key. Its times are hundredths of the TTL. */
interface Tenure {
  key: string;
  hold: number;
  ending: 'release' | 'crash' | Stall;
  rest: number;
}

/** A client that reaches the end of its tenures starts over. */
const tenuresPerClient = 100;
const shortestHold = 10;
/** Long enough for the lease to run out, and for a rival to hold the key and release it. */
const longestStall = 400;

/** An owner trusts its lease for this share of the TTL, which is safely less than the 99% that the checker grants. */
const trustedShare = 0.9;

class Contest {
  readonly #context: WorkloadContext;
  readonly #ttlMs: number;
  readonly #resource = new Resource();
  /** When to stop trying for a lease after the faults have healed. */
  #deadline = Infinity;
  #recovered = false;
  #grants = 0;
  readonly #stalled = new Set<{ key: string; stall: Stall; alarm: AbortController }>();

  constructor(context: WorkloadContext) {
    this.#context = context;
    this.#ttlMs = context.timing.ttlMs;
    // The extra TTL makes the clients try for the whole of the bound that the history records.
    const startFinalRound = () => (this.#deadline = context.clock.now() + context.recoveryMs + this.#ttlMs);
    if (context.healed.aborted) startFinalRound();
    else context.healed.addEventListener('abort', startFinalRound);
    context.healed.addEventListener('abort', () => this.#stalled.forEach(({ alarm }) => alarm.abort()));
  }

  async contend(client: Client, tenures: readonly Tenure[]): Promise<void> {
    const { clock, healed, hurried } = this.#context;
    for (let turn = 0; !this.#recovered && !hurried.aborted && clock.now() < this.#deadline; turn++) {
      const tenure = tenures[turn % tenures.length];
      const [calledAt, afterHealing] = [clock.now(), healed.aborted];
      const grant = await acquire(client, tenure.key, `c${client.id}-${turn}`, this.#ttlMs);
      if (grant && afterHealing) this.#recovered = true;
      if (grant) await this.#own(client, grant, calledAt, tenure);
      await clock.sleep(this.#share(tenure.rest));
    }
  }

  async #own(client: Client, grant: Grant, acquiredAt: number, tenure: Tenure): Promise<void> {
    const { clock, healed } = this.#context;
    // The first owners stall soon, so that even a short run tries each way of coming back.
    const first = stalls.at(this.#grants++);
    const { hold, ending } = first ? { hold: shortestHold, ending: first } : tenure;
    const until = clock.now() + this.#share(hold);
    this.#wake(grant.key, 'stall-until-taken');
    let renewedAt = acquiredAt;
    while (clock.now() < until && !healed.aborted) {
      if (clock.now() - renewedAt >= this.#ttlMs / 3) {
        const calledAt = clock.now();
        const answer = await heartbeat(client, grant);
        if (answer === 'lost') return;
        if (answer === 'renewed') renewedAt = calledAt;
      }
      if (clock.now() - renewedAt >= trustedShare * this.#ttlMs) return;
      // A pause of the client strikes here, between the look at the clock and the act.
      await this.#resource.act(client, grant);
      await clock.sleep(this.#share(4), healed);
    }

    if (ending === 'crash' && !healed.aborted) return;
    if (ending !== 'release' && ending !== 'crash' && this.#leavesRivals()) {
      await this.#stall(grant.key, ending);
      // Only a token makes it safe to act blindly. Without one, the fault would be this workload's and not the store's.
      if (grant.token !== undefined) await this.#resource.act(client, grant);
      await heartbeat(client, grant);
      return release(client, grant);
    }
    await release(client, grant);
    this.#wake(grant.key, 'stall-until-freed');
  }

  /** Whether one more owner may stall, and still leave clients to take over. */
  #leavesRivals(): boolean {
    return !this.#context.healed.aborted && this.#stalled.size < this.#context.clients.length / 2;
  }

  async #stall(key: string, stall: Stall): Promise<void> {
    const sleeper = { key, stall, alarm: new AbortController() };
    this.#stalled.add(sleeper);
    await this.#context.clock.sleep(this.#share(longestStall), sleeper.alarm.signal);
    this.#stalled.delete(sleeper);
  }

  #wake(key: string, stall: Stall): void {
    for (const sleeper of this.#stalled) if (sleeper.key === key && sleeper.stall === stall) sleeper.alarm.abort();
  }

  #share(hundredths: number): number {
    return (this.#ttlMs * hundredths) / 100;
  }
}

export const ownership: Workload<z.infer<typeof options>, Tenure[][]> = {
  name: 'ownership',
  judge,
  options,
  bugs: [],
  underFaults: true,
  takesLeases: true,
  unsupported: (store) => (store.acquire && store.heartbeat && store.release ? [] : [...judge.guarantees]),
  plan(clients, { keys }) {
    const tenure = fc.record({
      key: fc.nat(keys - 1).map((number) => `p${number}`),
      hold: fc.integer({ min: shortestHold, max: 150 }),
      ending: fc.constantFrom<Tenure['ending']>(
        'release',
        'release',
        'release',
        'release',
        'release',
        'crash',
        ...stalls,
      ),
      rest: fc.integer({ min: 2, max: 12 }),
    });
    const tenures = fc.array(tenure, { minLength: tenuresPerClient, maxLength: tenuresPerClient });
    return fc.array(tenures, { minLength: clients, maxLength: clients });
  },
  simpler: (plan) => fc.tuple(...plan.map((tenures) => fc.subarray(tenures, { minLength: 1 }))),
  async run(plan, context) {
    const contest = new Contest(context);
    await Promise.all(context.clients.map((client) => contest.contend(client, plan[client.id])));
  },
};
