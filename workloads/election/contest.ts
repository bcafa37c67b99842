// What the candidates of one run know of each other, and the rules by which they choose a key and end a term. The rules
// arrange the situations in which locks fail. The judge relies on none of them.
import type { FaultNotice, WorkloadContext } from '../workload.ts';
import { aftermathLeases, openingLeases, restLeases, type Role } from './schedule.ts';

/** One client's try for one key: its wait, and its term if it wins. Times are on the run's clock. */
export interface Bid {
  client: string;
  key: string;
  /** Makes it give up its wait. */
  leave: () => void;
  enteredAt: number;
  /** Since when it has seen nobody lead its key, by `Contest.runningTime`. */
  leaderlessSince: number;
  /** Whether, since then, it has waited for the whole bound with no fault in force. */
  stuck?: boolean;
  wonAt?: number;
  resigning?: boolean;
  /** When it may resign, if no fault keeps it. */
  heldUntil: number;
  /** If it is one of the growing terms, until when it stays. The first fault or the final round cuts it short. */
  staysUntil?: number;
  /** Whether a fault has touched its client or the servers since it began. */
  touched: boolean;
  /** Whether a pause or a stall has excused it, so that it can show no overlap. */
  frozen?: boolean;
  /** Since when it has been both replaced and free of faults, by `Contest.runningTime`. */
  staleSince?: number;
  /** Whether faults must leave this term alone. */
  spared?: boolean;
}

interface FaultInForce {
  notice: FaultNotice;
  /** Absent for a fault of the servers, which touches every client. */
  clients?: readonly string[];
  /** The keys that are left free until it ends. */
  vacated: string[];
  /** The keys on which some leader stays until it ends, so that its victim comes back to a rival. */
  guarded: string[];
}

/** How long a rival stays on after a former leader has come back or resigned, for a stray release to show. */
const rivalLeases = 0.6;
/** How long the rivals leave a free key to a client whose campaign a fault was aimed at. */
const headStartLeases = 0.3;
/** The first of the growing terms, which show a lock that renews only so many times. */
const firstGrowingLeases = 6;

const isLeading = ({ wonAt, resigning }: Bid): boolean => wonAt !== undefined && !resigning;

export class Contest {
  /** How long the store takes to pass on a dead leader's key, as far as is known yet. */
  leaseMs: number;
  /** When a client last led or a fault last ended, by `runningTime`. */
  activeAt = 0;
  readonly #keys: readonly string[];
  readonly #context: WorkloadContext;
  readonly #checked: boolean;
  readonly #bids = new Set<Bid>();
  #faults: FaultInForce[] = [];
  /** The key for which most clients queue. */
  #mainKey: string;
  readonly #closedUntil = new Map<string, number>();
  /** When the last fault ended. */
  #healedAt = -Infinity;
  /** The same moment by `runningTime`. */
  #faultFreeSince = 0;
  /** The first term on the main key, which no fault may cut short. */
  #opening: Bid | undefined;
  #openings = 0;
  /** How many growing terms have begun. */
  #grown = 0;
  /** How long some client, the runner or the store has been stalled, and when the last stall ended. */
  readonly #stalls = { ms: 0, until: 0 };
  /** The one replaced leader that is asked until its time to notice is up. */
  #watched: Bid | undefined;
  readonly #leaderFaults = new Map<string, number>();

  /** `checked`: whether the elector has `leads`. */
  constructor(context: WorkloadContext, keys: readonly string[], checked: boolean) {
    const { ttlMs, takeoverMs = 0 } = context.timing;
    this.leaseMs = Math.max(ttlMs, takeoverMs);
    this.#keys = keys;
    this.#mainKey = keys[0];
    this.#context = context;
    this.#checked = checked;
    context.onFault?.((notice) => (notice.edge === 'start' ? this.#faultBegan(notice) : this.#faultEnded(notice)));
    context.onStall?.((of, ms) => this.#stalled(of, ms));
  }

  /** A clock that stands still during stalls, as the judge's bounds do. It runs at a third of the speed at the least. */
  get runningTime(): number {
    const now = this.#context.clock.now();
    return now - Math.min(this.#stalls.ms, (2 * now) / 3);
  }

  /** A little longer than the judge's bound, which is a lease plus the recovery time. */
  get patienceMs(): number {
    return 2 * this.leaseMs + this.#context.recoveryMs;
  }

  /**
   * Whether most clients wait for keys that nobody leads any more, so that `recovers` is broken and nothing else can be
   * tested. The lock gets twice the bound, so that one which is only slow is tested further. Ask several times in a lease.
   */
  isDeadlocked(): boolean {
    if (this.#faults.length > 0) return false;
    const now = this.runningTime;
    const waiters = [...this.#bids].filter(({ wonAt }) => wonAt === undefined);
    for (const bid of waiters)
      bid.stuck ||= now >= Math.max(bid.leaderlessSince, this.#faultFreeSince) + this.patienceMs;
    const hopeless = waiters.filter(
      ({ stuck, leaderlessSince }) => stuck && now >= leaderlessSince + 2 * this.patienceMs,
    );
    return hopeless.length > this.#context.clients.length / 2;
  }

  /** The main key or, for a client that `wanders` from a full queue, a free one. Nothing while the main key is closed. */
  chooseKey(wanders: boolean): string | undefined {
    const crowd = Math.min(3, this.#context.clients.length - 1);
    const free = this.#freeKey();
    if (wanders && free && this.#on(this.#mainKey).length >= crowd) return free;
    return this.#isClosed(this.#mainKey) ? undefined : this.#mainKey;
  }

  enter(client: string, key: string, leave: () => void): Bid {
    const since = { enteredAt: this.#context.clock.now(), leaderlessSince: this.runningTime };
    const bid = { client, key, leave, ...since, heldUntil: -Infinity, touched: this.#underFault(client) };
    this.#bids.add(bid);
    return bid;
  }

  /** `leases` is how long the term is meant to last. A long one is kept for times without faults. */
  win(bid: Bid, leases: { usual: number; whenQuiet: number }, ttlMs = 0): void {
    this.leaseMs = Math.max(this.leaseMs, ttlMs);
    const now = (bid.wonAt = this.#context.clock.now());
    if (bid.key === this.#mainKey && !bid.frozen) this.#opening ??= bid;
    const quiet = this.#faults.length === 0 && now > Math.max(this.#healedAt, 0) + 6 * this.leaseMs;
    if (this.#isClosed(bid.key)) this.#hold(bid, 0.05);
    else this.#hold(bid, bid === this.#opening ? openingLeases : quiet ? leases.whenQuiet : leases.usual);
    if (bid.key !== this.#mainKey || !this.#isUndisturbed()) return;
    // Each is twice as long as the one before, and they are far enough apart to leave most of the time to other terms.
    const growingMs = firstGrowingLeases * 2 ** this.#grown * this.leaseMs;
    if (now < 3 * growingMs) return;
    bid.staysUntil = now + growingMs;
    this.#grown++;
  }

  /** Notes that the client believes that it leads. That replaces any other leader, unless this win may be the stale one. */
  lead(bid: Bid): void {
    const now = (this.activeAt = this.runningTime);
    for (const other of this.#on(bid.key)) Object.assign(other, { leaderlessSince: now, stuck: false });
    for (const other of this.#leaders(bid.key)) {
      if (other.wonAt! < bid.wonAt! && (other.touched || !bid.touched)) other.staleSince ??= now;
    }
  }

  /** If the client has lost its lease, its resign may free a rival's, so the rival stays to show that. */
  resign(bid: Bid, lost: boolean): void {
    bid.resigning = true;
    if (lost) this.#reopen(bid);
    if (lost || bid.staleSince !== undefined)
      for (const rival of this.#leaders(bid.key)) this.#hold(rival, rivalLeases);
  }

  end(bid: Bid): void {
    this.#bids.delete(bid);
    if (bid === this.#watched && !this.#isOverdue(bid)) this.#watched = undefined;
  }

  mustStay(bid: Bid): boolean {
    const now = this.#context.clock.now();
    if (now < bid.heldUntil || this.#underFault(bid.client)) return true;
    if (bid.staleSince === undefined) {
      if (now < (bid.staysUntil ?? -Infinity) && this.#isUndisturbed()) return true;
      return !bid.frozen && this.#faults.some(({ guarded }) => guarded.includes(bid.key));
    }
    if (!this.#checked) return false;
    // One is enough to show that a loss goes unnoticed, and more would leave no clients for the other faults.
    this.#watched ??= bid;
    return this.#watched === bid && !this.#isOverdue(bid);
  }

  /** The `role` field of an event, if a fault may be aimed at it now. */
  roleOf(bid: Bid, role: Role): { role?: Role } {
    const now = this.#context.clock.now();
    const opened = this.#opening && (now >= this.#opening.heldUntil || !this.#bids.has(this.#opening));
    if (!opened || now < this.#healedAt + restLeases * this.leaseMs) return {};
    if (bid.spared || bid.frozen || bid.staleSince !== undefined || (bid.touched && now < bid.heldUntil)) return {};
    const rivals = this.#on(bid.key).filter((other) => other !== bid && other.staleSince === undefined);
    const waiters = rivals.filter(({ wonAt }) => wonAt === undefined);
    const fits = {
      leader: waiters.length >= Math.min(2, this.#context.clients.length - 1),
      resigner: waiters.length > 0,
      waiter: waiters.length < rivals.length,
      campaigner: this.#on(bid.key).length === 1,
    };
    return fits[role] ? { role } : {};
  }

  /** Whether neither a fault nor the final round has begun. */
  #isUndisturbed(): boolean {
    return this.#healedAt === -Infinity && this.#faults.length === 0 && !this.#context.healed.aborted;
  }

  #isOverdue({ staleSince }: Bid): boolean {
    return staleSince! + this.patienceMs <= this.runningTime;
  }

  /** The first term gets a second chance to outlast two TTLs if it is lost or excused before any fault. */
  #reopen(bid: Bid): void {
    if (bid !== this.#opening || this.#healedAt > 0 || this.#faults.length > 0 || this.#openings++ > 0) return;
    if (this.#context.clock.now() >= bid.heldUntil) return;
    this.#opening = undefined;
    bid.heldUntil = -Infinity;
  }

  #stalled(of: string, ms: number): void {
    const now = this.#context.clock.now();
    this.#stalls.ms += Math.min(ms, now - this.#stalls.until);
    this.#stalls.until = now;
    if (ms < 0.5 * this.leaseMs) return;
    for (const bid of this.#bids) {
      if (of !== 'runner' && of !== bid.client) continue;
      bid.frozen = true;
      this.#reopen(bid);
    }
  }

  #faultBegan(notice: FaultNotice): void {
    const names = this.#context.clients.map(({ id }) => `c${id}`);
    const clients = notice.targets.some((target) => names.includes(target)) ? notice.targets : undefined;
    const fault: FaultInForce = { notice, clients, vacated: [], guarded: [] };
    this.#faults.push(fault);
    const victims = [...this.#bids].filter(({ client }) => clients?.includes(client) ?? true);
    for (const bid of victims) {
      bid.touched = true;
      bid.frozen ||= notice.fault === 'client-pause';
    }
    if (!clients) return;

    const leader = victims.find(isLeading);
    const key = (leader ?? victims.at(0))?.key ?? this.#mainKey;
    if (leader && this.#vacatesFor(notice.fault)) {
      fault.vacated.push(key);
      this.#mainKey = this.#freeKey() ?? key;
      // One waiter stays, to take the key over and free it again.
      const waiters = this.#on(key).filter(({ wonAt, touched }) => wonAt === undefined && !touched);
      for (const waiter of waiters.slice(1)) waiter.leave();
      for (const waiter of waiters.slice(0, 1)) waiter.touched = true;
      return;
    }
    fault.guarded.push(key);
    if (!leader && this.#on(key).length === 1) this.#close(key, headStartLeases);
    this.#mainKey = key;
    // The victim needs rivals. A key that has no leader keeps its waiters, who may be showing that it is stuck.
    for (const other of this.#bids) {
      if (other.key !== key && other.wonAt === undefined && this.#leaders(other.key).length > 0) other.leave();
    }
  }

  /** A paused or cut-off leader comes back to a rival and to a free key in turn. A careless renewal revives the latter. */
  #vacatesFor(fault: string): boolean {
    const earlier = this.#leaderFaults.get(fault) ?? 0;
    this.#leaderFaults.set(fault, earlier + 1);
    return fault === 'client-pause' ? earlier % 2 === 1 : fault === 'client-cut' && earlier % 3 === 2;
  }

  #faultEnded({ fault: name, targets }: FaultNotice): void {
    const fault = this.#faults.find(
      ({ notice }) => notice.fault === name && String(notice.targets) === String(targets),
    );
    if (!fault) return;
    this.#faults = this.#faults.filter((other) => other !== fault);
    this.#healedAt = this.#context.clock.now();
    this.#faultFreeSince = this.activeAt = this.runningTime;
    for (const key of fault.vacated) this.#close(key, 1);
    for (const bid of this.#bids) {
      if (fault.clients?.includes(bid.client) ?? true) {
        // A renewal that the fault stopped for good lets the lease run out within one more TTL.
        this.#hold(bid, aftermathLeases);
        if (bid.staleSince !== undefined) bid.staleSince = this.activeAt;
      } else if (bid.wonAt !== undefined && fault.guarded.includes(bid.key)) this.#hold(bid, rivalLeases);
    }
  }

  #hold(bid: Bid, leases: number): void {
    bid.heldUntil = Math.max(bid.heldUntil, this.#context.clock.now() + leases * this.leaseMs);
  }

  #close(key: string, leases: number): void {
    this.#closedUntil.set(key, this.#context.clock.now() + leases * this.leaseMs);
  }

  #isClosed(key: string): boolean {
    const vacated = this.#faults.some((fault) => fault.vacated.includes(key));
    return vacated || this.#context.clock.now() < (this.#closedUntil.get(key) ?? -Infinity);
  }

  /** The next key after the main one that nobody holds or waits for. */
  #freeKey(): string | undefined {
    const main = this.#keys.indexOf(this.#mainKey);
    const others = [...this.#keys.slice(main + 1), ...this.#keys.slice(0, main)];
    return others.find((key) => this.#on(key).length === 0 && !this.#isClosed(key));
  }

  #underFault(client: string): boolean {
    return this.#faults.some(({ clients }) => clients?.includes(client) ?? true);
  }

  #on(key: string): Bid[] {
    return [...this.#bids].filter((bid) => bid.key === key);
  }

  #leaders(key: string): Bid[] {
    return this.#on(key).filter(isLeading);
  }
}
