// Sling's ClusterSyncService. Members agree on a view in one record, which each renews by CAS. Each writes a journal
// that the others see in order, but late. On a new view a member stops its work, waits for the backlog of those that
// left, writes a sync token into its journal, and calls back once it sees the token of every member.
import fc from 'fast-check';
import { viewBarrier as judge } from './judge.ts';
import { methodsOf, won } from '../../workloads/operations.ts';
import type { Actor } from '../runtime/actor.ts';
import { JsonRecord } from '../runtime/json-record.ts';
import { protocol, scan, timers, trustedTtls } from '../runtime/protocol.ts';
import type { Participants } from '../runtime/participants.ts';

const bugs = ['no-sync-token', 'skip-backlog', 'stale-callback', 'any-token'] as const;
type ViewBarrierBug = (typeof bugs)[number] | undefined;

const journalsPrefix = '/sling/journals/';
const mostRenewalTries = 8;

/** Each member's entry changes with every renewal. */
interface ClusterView {
  id: number;
  members: Record<string, number>;
}

/** How many changes a writer has made, and the last view that it wrote a token for. */
interface JournalHead {
  revision: number;
  token: number;
}

/** In hundredths of the TTL: how late each member's journal shows, and how long a joiner waits before it syncs. */
interface ViewBarrierPlan {
  lags: number[];
  joinerDelay: number;
}

/** A member's part in keeping the view. A renewal and an eviction change the same record, so only one of them wins. */
class Membership {
  readonly #actor: Actor;
  readonly #participants: Participants;
  readonly #record: JsonRecord<ClusterView>;
  readonly #watched = new Map<string, { stamp: number; since: number }>();
  #joined = false;
  #renewedAt = -Infinity;

  constructor(actor: Actor, participants: Participants) {
    this.#actor = actor;
    this.#participants = participants;
    this.#record = new JsonRecord(actor, '/sling/view', { id: 0, members: {} });
  }

  /** True while its last renewal is so recent that nobody can have evicted it. */
  valid(): boolean {
    return this.#actor.now() < this.#renewedAt + trustedTtls * this.#actor.ttlMs;
  }

  /** Renews if that is due, and returns the view that it then found. */
  async renew(): Promise<ClusterView | undefined> {
    const actor = this.#actor;
    if (actor.now() < this.#renewedAt + actor.ttlMs / 4) return undefined;
    for (let tries = 0; tries < mostRenewalTries; tries++) {
      const askedAt = actor.now();
      const view = await this.#record.read();
      if (!view) return undefined;
      const alive = Object.entries(view.members).filter(([name, stamp]) => !this.#expired(name, stamp, askedAt));
      const same = this.#joined && actor.name in view.members && alive.length === Object.keys(view.members).length;
      const members = { ...Object.fromEntries(alive), [actor.name]: this.#participants.serial() };
      const next = { id: view.id + (same ? 0 : 1), members };
      const outcome = await this.#record.replace(next);
      if (outcome === 'failed') return undefined;
      if (outcome === 'mismatch') continue;
      [this.#joined, this.#renewedAt] = [true, askedAt];
      return next;
    }
    return undefined;
  }

  async leave(): Promise<void> {
    const view = await this.#record.read();
    if (!view) return;
    const others = Object.entries(view.members).filter(([name]) => name !== this.#actor.name);
    await this.#record.replace({ id: view.id + 1, members: Object.fromEntries(others) });
  }

  #expired(name: string, stamp: number, askedAt: number): boolean {
    if (this.#watched.get(name)?.stamp !== stamp) this.#watched.set(name, { stamp, since: this.#actor.now() });
    return name !== this.#actor.name && askedAt - this.#watched.get(name)!.since >= this.#actor.ttlMs;
  }
}

/** The journals, as one member writes and sees them. */
class JournalRepository {
  /** What the member may act on. */
  readonly visible = new Map<string, JournalHead>();
  readonly #actor: Actor;
  readonly #lags: readonly number[];
  #coming: { writer: string; journal: JournalHead; dueAt: number }[] = [];
  /** The text of its own journal. It is `undefined` before the first poll, and after a write that did not succeed. */
  #own: string | null | undefined;

  constructor(actor: Actor, lags: readonly number[]) {
    this.#actor = actor;
    this.#lags = lags;
  }

  /** Reads in the background. Returns how far each journal has really got, which may not be visible yet. */
  async poll(): Promise<Map<string, JournalHead> | undefined> {
    const actor = this.#actor;
    const texts = await scan(actor, journalsPrefix);
    if (!texts) return undefined;
    this.#own = texts.get(actor.name) ?? null;
    const heads = new Map([...texts].map(([writer, text]) => [writer, JSON.parse(text) as JournalHead]));
    const now = actor.now();
    for (const [writer, journal] of heads) {
      const lag = writer === actor.name ? 0 : this.#lags[Number(writer.slice(1))];
      this.#coming.push({ writer, journal, dueAt: now + (actor.ttlMs * lag) / 100 });
    }
    for (const { writer, journal, dueAt } of this.#coming) if (dueAt <= now) this.visible.set(writer, journal);
    this.#coming = this.#coming.filter(({ dueAt }) => dueAt > now);
    return heads;
  }

  /** Appends a change made in a view, or a token for it. Returns whether that is certain to have happened. */
  async append(kind: 'change' | 'token', view: number): Promise<boolean> {
    const [actor, expected] = [this.#actor, this.#own];
    if (expected === undefined) return false;
    const last = expected === null ? { revision: 0, token: 0 } : (JSON.parse(expected) as JournalHead);
    const revision = last.revision + 1;
    const next = JSON.stringify({ revision, token: kind === 'token' ? Math.max(view, last.token) : last.token });
    const key = journalsPrefix + actor.name;
    const request =
      kind === 'token' ? { f: 'cas', key, value: [expected, next] } : { f: 'commit', key, value: { view, revision } };
    this.#own = undefined;
    const { type } = await actor.call(request, async () => won(await methodsOf(actor).tryAcquire(key, expected, next)));
    if (type === 'ok') this.#own = next;
    return type === 'ok';
  }
}

/** A sync under way. It waits out a joiner's delay, waits for the backlog, writes its token, and waits for the others'. */
interface PendingSync {
  view: number;
  members: string[];
  notBefore: number;
  backlog?: [writer: string, head: JournalHead][];
  tokenWritten?: boolean;
}

class ClusterMember {
  readonly membership: Membership;
  readonly #actor: Actor;
  readonly #repository: JournalRepository;
  readonly #plan: ViewBarrierPlan;
  readonly #bug: ViewBarrierBug;
  #pending: PendingSync[] = [];
  /** The view that it last began to sync, and the one that it works in. */
  #announced: number | undefined;
  #working: number | undefined;
  #joiner = true;

  constructor(actor: Actor, participants: Participants, plan: ViewBarrierPlan, bug: ViewBarrierBug) {
    this.membership = new Membership(actor, participants);
    this.#actor = actor;
    this.#repository = new JournalRepository(actor, plan.lags);
    this.#plan = plan;
    this.#bug = bug;
  }

  async tick(): Promise<void> {
    const view = await this.membership.renew();
    if (view && view.id !== this.#announced) this.#sync(view);
    if (!this.membership.valid()) return this.#cancelSync();
    const heads = await this.#repository.poll();
    if (!heads) return;
    for (const sync of this.#pending) await this.#advance(sync, heads);
    if (this.#working === undefined || !this.membership.valid()) return;
    this.#actor.log('work', 'view', { view: this.#working });
    await this.#repository.append('change', this.#working);
  }

  #sync({ id, members }: ClusterView): void {
    const actor = this.#actor;
    const delayMs = this.#joiner ? (actor.ttlMs * this.#plan.joinerDelay) / 100 : 0;
    const sync = { view: id, members: Object.keys(members).sort(), notBefore: actor.now() + delayMs };
    actor.log('changing', 'view', { view: id, members: sync.members });
    this.#discard();
    this.#pending.push(sync);
    this.#announced = id;
  }

  #cancelSync(): void {
    if (this.#announced !== undefined) this.#actor.log('cancel', 'view');
    this.#discard();
  }

  #discard(): void {
    this.#announced = this.#working = undefined;
    if (this.#bug !== 'stale-callback') this.#pending = [];
  }

  async #advance(sync: PendingSync, heads: Map<string, JournalHead>): Promise<void> {
    const [{ visible }, bug] = [this.#repository, this.#bug];
    if (this.#actor.now() < sync.notBefore) return;

    sync.backlog ??= bug === 'skip-backlog' ? [] : [...heads].filter(([writer]) => !sync.members.includes(writer));
    if (sync.backlog.some(([writer, head]) => (visible.get(writer)?.revision ?? 0) < head.revision)) return;

    sync.tokenWritten ||= await this.#repository.append('token', sync.view);
    const awaited = { 'no-sync-token': 0, 'any-token': 1 }[bug as string] ?? sync.view;
    const peers = sync.members.filter((name) => name !== this.#actor.name);
    if (!sync.tokenWritten || peers.some((name) => (visible.get(name)?.token ?? 0) < awaited)) return;

    this.#pending = this.#pending.filter((other) => other !== sync);
    [this.#working, this.#joiner] = [sync.view, false];
    const seen = Object.fromEntries([...visible].map(([writer, { revision }]) => [writer, revision]));
    this.#actor.log('callback', 'view', { view: sync.view, seen });
  }
}

export const viewBarrier = protocol({
  judge,
  options: timers,
  bugs,
  methods: ['get', 'tryAcquire', 'getWithPrefix'],
  clients: { count: { usual: 3, least: 1, most: 8 } },
  plan: (clients): fc.Arbitrary<ViewBarrierPlan> =>
    fc.record({
      lags: fc.array(fc.constantFrom(0, 0, 0, 15, 60, 60), { minLength: clients, maxLength: clients }),
      joinerDelay: fc.constantFrom(0, 30),
    }),
  run: (participants, plan, bug) =>
    participants.run((actor, logUp) => {
      const member = new ClusterMember(actor, participants, plan, bug);
      logUp();
      actor.every(actor.ttlMs / 6, actor.id / participants.context.clients.length, () => member.tick());
      actor.onShutdown = () => member.membership.leave();
    }),
});
