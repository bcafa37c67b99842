// Clients contend for the leases of a few keys. An owner heartbeats, and acts on the thing that the lease protects for
// as long as its own clock says that the lease holds. Then it releases, or crashes, or sleeps past its lease and comes
// back at the worst moment as if nothing had happened. Every acquire has a fresh owner id, so that no late release can
// end a newer grant.
import fc from 'fast-check';
import { z } from 'zod';
import { ownership as judge } from '../checker/guarantees/ownership/judge.ts';
import { acquire, type OwnedLease, heartbeat, release } from './lease-operations.ts';
import { Resource } from './resource.ts';
import type { WorkloadContext, Workload } from './workload.ts';
import type { Client } from './client.ts';

const options = z.object({
  keys: z.coerce.number().int().min(1).max(1000).default(3).describe('how many keys the clients contend for'),
});

/**
 * When a sleeping owner comes back. While a rival holds the key, a careless release or heartbeat takes it from the rival.
 * Just after a rival has released it, a careless heartbeat finds it free and revives the lost lease.
 */
const sleeps = ['sleep-until-taken', 'sleep-until-freed'] as const;
type Sleep = (typeof sleeps)[number];

/** One attempt at owning a key. Its times are hundredths of the TTL. */
interface PlannedHold {
  key: string;
  hold: number;
  ending: 'release' | 'crash' | Sleep;
  rest: number;
}

/** Each client's holds. */
type OwnershipPlan = PlannedHold[][];

/** A client that reaches the end of its holds starts over. */
const holdsPerClient = 100;
const shortestHold = 10;
const finalRest = 7;
/** Long enough for the lease to run out, and for a rival to hold the key and release it. */
const longestSleep = 400;

/** An owner trusts its lease for this share of the TTL, which is safely less than the 99% that the checker grants. */
const trustedShare = 0.9;

class LeaseContest {
  readonly #context: WorkloadContext;
  readonly #ttlMs: number;
  readonly #resource = new Resource();
  /** When to stop trying for a lease after the faults have healed. */
  #deadline = Infinity;
  /** Whether any lease has been acquired since the faults healed. */
  #serving = false;
  /** The keys that nobody has acquired since the faults healed. */
  readonly #unrecovered: Set<string>;
  #grants = 0;
  readonly #sleepers = new Set<{ key: string; sleep: Sleep; alarm: AbortController }>();

  constructor(context: WorkloadContext, keys: Iterable<string>) {
    this.#unrecovered = new Set(keys);
    this.#context = context;
    this.#ttlMs = context.timing.ttlMs;
    // The extra TTL makes the clients try for the whole of the bound that the history records.
    const startFinalRound = () => (this.#deadline = context.clock.now() + context.recoveryMs + this.#ttlMs);
    if (context.healed.aborted) startFinalRound();
    else context.healed.addEventListener('abort', startFinalRound);
    context.healed.addEventListener('abort', () => this.#sleepers.forEach(({ alarm }) => alarm.abort()));
  }

  /** Follows its plan until some client has acquired a lease after the healing, and then tries the remaining keys. */
  async contend(client: Client, holds: readonly PlannedHold[]): Promise<void> {
    const { clock, healed } = this.#context;
    let attempt = 0;
    for (; !this.#serving && this.#hasTime(); attempt++) {
      const planned = holds[attempt % holds.length];
      const [calledAt, afterHealing] = [clock.now(), healed.aborted];
      const grant = await acquire(client, planned.key, `c${client.id}-${attempt}`, this.#ttlMs);
      if (grant && afterHealing) {
        this.#serving = true;
        this.#unrecovered.delete(grant.key);
      }
      if (grant) await this.#own(client, grant, calledAt, planned);
      await clock.sleep(this.#share(planned.rest));
    }
    await this.#tryEveryKey(client, attempt);
  }

  /** Tries the keys in turn until each has been acquired once. The clients start at different keys. */
  async #tryEveryKey(client: Client, attempt: number): Promise<void> {
    const { clock, clients } = this.#context;
    while (this.#unrecovered.size > 0 && this.#hasTime()) {
      const keys = [...this.#unrecovered];
      const start = Math.floor((keys.length * client.id) / clients.length);
      for (const key of [...keys.slice(start), ...keys.slice(0, start)]) {
        if (!this.#hasTime() || !this.#unrecovered.has(key)) continue;
        const grant = await acquire(client, key, `c${client.id}-${attempt++}`, this.#ttlMs);
        if (!grant) continue;
        this.#unrecovered.delete(key);
        await release(client, grant);
      }
      await clock.sleep(this.#share(finalRest));
    }
  }

  #hasTime(): boolean {
    return !this.#context.stopNow.aborted && this.#context.clock.now() < this.#deadline;
  }

  async #own(client: Client, grant: OwnedLease, acquiredAt: number, planned: PlannedHold): Promise<void> {
    const { clock, healed } = this.#context;
    // The first owners sleep soon, so that even a short run tries each way of coming back.
    const first = sleeps.at(this.#grants++);
    const { hold, ending } = first ? { hold: shortestHold, ending: first } : planned;
    const until = clock.now() + this.#share(hold);
    this.#wake(grant.key, 'sleep-until-taken');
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
      await this.#sleep(grant.key, ending);
      // Only a token makes it safe to act blindly. Without one, the fault would be this workload's and not the store's.
      if (grant.token !== undefined) await this.#resource.act(client, grant);
      await heartbeat(client, grant);
      return release(client, grant);
    }
    await release(client, grant);
    this.#wake(grant.key, 'sleep-until-freed');
  }

  /** Whether one more owner may sleep, and still leave clients to take over. */
  #leavesRivals(): boolean {
    return !this.#context.healed.aborted && this.#sleepers.size < this.#context.clients.length / 2;
  }

  async #sleep(key: string, sleep: Sleep): Promise<void> {
    const sleeper = { key, sleep, alarm: new AbortController() };
    this.#sleepers.add(sleeper);
    await this.#context.clock.sleep(this.#share(longestSleep), sleeper.alarm.signal);
    this.#sleepers.delete(sleeper);
  }

  #wake(key: string, sleep: Sleep): void {
    for (const sleeper of this.#sleepers) if (sleeper.key === key && sleeper.sleep === sleep) sleeper.alarm.abort();
  }

  #share(hundredths: number): number {
    return (this.#ttlMs * hundredths) / 100;
  }
}

export const ownership: Workload<z.infer<typeof options>, OwnershipPlan> = {
  name: 'ownership',
  judge,
  options,
  clients: { takeLeases: true },
  faults: {},
  unsupported: (store) => (store.acquire && store.heartbeat && store.release ? [] : [...judge.guarantees]),
  pace: (_, { clients, timing }) => ({ callsPerSecond: (16_000 * clients) / timing.ttlMs }),
  plan(clients, { keys }) {
    const planned = fc.record({
      key: fc.nat(keys - 1).map((number) => `p${number}`),
      hold: fc.integer({ min: shortestHold, max: 150 }),
      ending: fc.constantFrom<PlannedHold['ending']>(
        'release',
        'release',
        'release',
        'release',
        'release',
        'crash',
        ...sleeps,
      ),
      rest: fc.integer({ min: 2, max: 12 }),
    });
    const holds = fc.array(planned, { minLength: holdsPerClient, maxLength: holdsPerClient });
    return fc.array(holds, { minLength: clients, maxLength: clients });
  },
  simpler: (plan) => fc.tuple(...plan.map((holds) => fc.subarray(holds, { minLength: 1 }))),
  async run(plan, context) {
    const finalKeys = plan.flat().map(({ key }) => key);
    const contest = new LeaseContest(context, finalKeys);
    await Promise.all(context.clients.map((client) => contest.contend(client, plan[client.id])));
  },
};
