import type { Client, Completion, ElectorProcess } from '../client.ts';
import { recordable } from '../lease-operations.ts';
import type { Resource } from '../resource.ts';
import type { WorkloadContext } from '../workload.ts';
import type { Bid, Contest } from './contest.ts';

/** The choices for one bid. Lengths are hundredths of a lease. */
export interface PlannedBid {
  /** Whether it goes to a free key, if the main key's queue is full. */
  wanders: boolean;
  /** How long it waits before it leaves the queue. With `null` it stays. */
  patience: number | null;
  hold: number;
  /** Whether the term outlasts several TTLs, if it comes at a time without faults. */
  long: boolean;
  rest: number;
  /** How often the leader is asked `leads`, in milliseconds. */
  askEveryMs: number;
}

export interface CandidateHabits {
  identity: 'fresh' | 'stable';
  resignsAfterLoss: boolean;
}

/** The fields that name a campaign in the history. */
type Naming = { client: string; owner: string; token?: number | string };

const longTermLeases = 3.2;
/** The term that follows a loss must outlast its first lease, to show whether the elector still renews. */
const termAfterLossLeases = 1.3;
/** How often a waiter says that it waits, in hundredths of a lease. By the second time, it has had time to queue. */
const announceEvery = 20;

/** One client of an election. It bids for one key at a time, so an adapter may keep the state of a single term. */
export class Candidate {
  readonly #client: Client;
  readonly #name: string;
  readonly #context: WorkloadContext;
  readonly #contest: Contest;
  readonly #resource: Resource;
  readonly #habits: CandidateHabits;
  /** Aborts when the workload is done. */
  readonly #over: AbortSignal;
  #process: ElectorProcess | undefined;
  #restarted = new AbortController();
  #campaigns = 0;
  #lostLastTerm = false;

  constructor(
    client: Client,
    process: ElectorProcess,
    shared: { context: WorkloadContext; contest: Contest; resource: Resource; over: AbortSignal },
    habits: CandidateHabits,
  ) {
    this.#client = client;
    this.#name = `c${client.id}`;
    this.#process = process;
    this.#context = shared.context;
    this.#contest = shared.contest;
    this.#resource = shared.resource;
    this.#over = shared.over;
    this.#habits = habits;
    client.host({
      crash: () => {
        const killed = this.#process?.kill();
        return async () => {
          const landed = (await killed) ?? false;
          await this.#restart();
          return landed;
        };
      },
    });
  }

  /** Follows its plan until the faults have healed, and then until it has won once more. */
  async run(plan: readonly PlannedBid[]): Promise<void> {
    const { clock, healed } = this.#context;
    for (let turn = 0; !this.#over.aborted; turn++) {
      const planned = plan[turn % plan.length];
      await clock.sleep(this.#share(planned.rest));
      await this.#client.paused();
      const process = this.#process;
      if (!process || process.ended.aborted) {
        if (healed.aborted) return;
        await clock.sleep(this.#contest.leaseMs, this.#restarted.signal);
        continue;
      }
      const key = this.#contest.chooseKey(planned.wanders && !healed.aborted);
      if (key !== undefined && (await this.#bid(process, key, planned)) === 'won-final-round') return;
    }
  }

  abandon(): void {
    this.#process?.abandon();
  }

  async #restart(): Promise<void> {
    this.#process = await this.#client.startElector(this.#over);
    if (this.#over.aborted) this.abandon();
    this.#restarted.abort();
    this.#restarted = new AbortController();
  }

  /** Campaigns for one key, again after each refusal or error, until it has had its term or leaves the queue. */
  async #bid(process: ElectorProcess, key: string, planned: PlannedBid): Promise<'won-final-round' | 'ended'> {
    const { clock, healed } = this.#context;
    const left = new AbortController();
    const bid = this.#contest.enter(this.#name, key, () => {
      if (!bid.touched && !healed.aborted) left.abort();
    });
    const stopTimer = planned.patience === null ? undefined : clock.after(this.#share(planned.patience), bid.leave);
    try {
      while (!left.signal.aborted && !process.ended.aborted) {
        const owner = this.#habits.identity === 'stable' ? this.#name : `${this.#name}-${this.#campaigns++}`;
        const naming = { client: this.#name, owner };
        const term = await this.#campaign(process, bid, naming, left.signal, planned);
        if (term) {
          const inFinalRound = healed.aborted;
          await this.#serve(process, bid, term, planned);
          return inFinalRound ? 'won-final-round' : 'ended';
        }
        await this.#resign(process, key, naming);
        await clock.sleep(this.#share(planned.rest), left.signal);
      }
      return 'ended';
    } finally {
      stopTimer?.();
      this.#contest.end(bid);
    }
  }

  async #campaign(
    process: ElectorProcess,
    bid: Bid,
    naming: Naming,
    left: AbortSignal,
    planned: PlannedBid,
  ): Promise<Naming | undefined> {
    const { key } = bid;
    const { ttlMs } = this.#context.timing;
    const value = { ...naming, ttlMs, ...this.#contest.roleOf(bid, 'campaigner') };
    const term = { ...naming };
    let keptTtlMs = ttlMs;
    const { type } = await process.call({ f: 'campaign', key, value }, async () => {
      const answer = await this.#queue(process, bid, naming, left);
      if (!answer) return { type: 'fail' };
      if (answer.token !== undefined) term.token = recordable(answer.token);
      keptTtlMs = answer.ttlMs ?? ttlMs;
      return { type: 'ok', value: { ...term, ttlMs: keptTtlMs } };
    });
    if (type !== 'ok') return undefined;
    const short = planned.hold / 100;
    const usual = this.#lostLastTerm ? termAfterLossLeases : short;
    const leases = { usual, whenQuiet: planned.long ? longTermLeases : usual };
    bid.spared = this.#lostLastTerm && !this.#habits.resignsAfterLoss;
    this.#contest.win(bid, this.#context.healed.aborted ? { usual: 0.05, whenQuiet: 0.05 } : leases, keptTtlMs);
    return term;
  }

  /** Calls `campaign`, and records what happens while it is open: that the client waits, and that it gives up. */
  async #queue(process: ElectorProcess, bid: Bid, naming: Naming, left: AbortSignal) {
    const { clock, timing } = this.#context;
    const { key } = bid;
    const cancelled = new AbortController();
    const cancel = (): void => {
      if (!process.ended.aborted) this.#client.log({ f: 'cancel', key, value: naming });
      cancelled.abort();
    };
    const announce = (): void => {
      if (process.ended.aborted || left.aborted) return;
      const role = this.#contest.roleOf(bid, 'waiter');
      const value = { ...naming, ...role, queued: clock.now() - bid.enteredAt >= this.#share(announceEvery) };
      if (role.role && !this.#client.paused()) this.#client.log({ f: 'wait', key, value });
      stopTimer = clock.after(this.#share(announceEvery), announce);
    };
    let stopTimer = clock.after(0, announce);
    left.addEventListener('abort', cancel);
    if (left.aborted) cancel();
    try {
      return await process.elector.campaign(key, naming.owner, timing.ttlMs, cancelled.signal);
    } finally {
      stopTimer();
      left.removeEventListener('abort', cancel);
    }
  }

  /** Asks `leads` and works, in turn, until the first no or until the term may end. */
  async #serve(process: ElectorProcess, bid: Bid, term: Naming, planned: PlannedBid): Promise<void> {
    const { key } = bid;
    const { client, owner, token } = term;
    const leads = process.elector.leads?.bind(process.elector);
    const ask = async (): Promise<Completion> => ({ type: (await leads!(key, owner)) ? 'ok' : 'fail' });
    const act = async () => this.#resource.receive(key, token);
    let lost = false;
    let sent = this.#client.sent();
    do {
      // A pause that is aimed at the leader begins after a yes, and so before the act that relies on it.
      const role = this.#contest.roleOf(bid, 'leader');
      lost = !!leads && (await process.call({ f: 'leads', key, value: { client, owner, ...role } }, ask)).type !== 'ok';
      if (lost) break;
      this.#contest.lead(bid);
      await process.call({ f: 'act', key, value: { ...term, ...(!leads && role) } }, act);
      // The judge tells by the gaps between a leader's messages whether a pause could have cost its lease.
      if (sent !== this.#client.sent() && !process.ended.aborted)
        this.#client.log({ f: 'sent', key, value: { client, owner } });
      sent = this.#client.sent();
      await this.#context.clock.sleep(planned.askEveryMs);
    } while (!process.ended.aborted && this.#contest.mustStay(bid));

    this.#lostLastTerm = lost && !process.ended.aborted;
    if (lost && !this.#habits.resignsAfterLoss) return;
    const resigning = this.#resign(process, key, {
      client,
      owner,
      ...(!lost && this.#contest.roleOf(bid, 'resigner')),
    });
    // The bid lasts while the resign is open, so that a fault aimed at the resign finds its key.
    this.#contest.resign(bid, lost);
    await resigning;
  }

  async #resign(process: ElectorProcess, key: string, value: Naming): Promise<void> {
    await process.call({ f: 'resign', key, value }, async () => {
      await process.elector.resign(key, value.owner);
      return { type: 'ok' };
    });
  }

  #share(hundredths: number): number {
    return (this.#contest.leaseMs * hundredths) / 100;
  }
}
