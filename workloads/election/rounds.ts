// A plain scenario: its faults strike whichever client is in the role that they wait for. Meanwhile the clients hold one
// election after another. In each, one campaigns for the free key, the others follow, and all lead in turn.
import type { Mark } from '../../nemesis/nemesis.ts';
import type { Candidate } from './candidate.ts';
import { Election } from './election.ts';
import { Member } from './member.ts';
import type { Setting } from './setting.ts';

// All in leases.
const tick = 0.04;
/** The first term outlasts two TTLs before any fault can wait for a role. */
const opening = 2.4;
/** After a fault, a renewal that it stopped for good lets the lease run out within this time. So long is a term after a loss. */
const aftermath = 1.3;
/** How long a leader stays on after a former one has left, for a stray release to show. */
const afterLoss = 0.6;
/** How often a waiter says that it waits. By the second time, it has had time to queue. */
const announceEvery = 0.2;

const usualKeys = 3;

export class Rounds {
  readonly #setting: Setting;
  readonly #members: Member[];
  #election!: Election;
  /** The targets of each fault in force, and whether the rivals leave the key free meanwhile. */
  readonly #faults = new Map<number, { targets: readonly string[]; vacates: boolean }>();
  /** How often each fault has struck a leader. */
  readonly #strikes = new Map<string, number>();
  #healedAt = -Infinity;
  /** When a client last began or ended a term, and when one last ended a term that it had lost. */
  #activeAt = 0;
  #lostAt = -Infinity;
  /** When a program's copy was last seen starting. A term is contested only from then on. */
  #startingAt = -Infinity;
  #opened = false;

  constructor(setting: Setting) {
    this.#setting = setting;
    this.#members = setting.context.clients.map((client) => new Member(client, setting.context.healed));
  }

  /** The last election begins after the last fault, so that every client wins once more. */
  async run(): Promise<void> {
    const { context, options, leaseMs } = this.#setting;
    const { control, clients, healed } = context;
    const stuck = new AbortController();
    const stop = AbortSignal.any([healed, stuck.signal]);
    let faultsOver = false;
    const playing = {
      groups: [clients],
      leaseMs,
      stop,
      durationMs: control.durationMs,
      marked: (mark: Mark) => this.#marked(mark),
    };
    const played = control.play(control.faults, playing).then(() => (faultsOver = true));
    await context.clock.sleep(1);
    for (let round = 0, isLast = false; !isLast && !stop.aborted; round++) {
      isLast = faultsOver;
      // A program's copy has a new folder for each election, which must not meet what an earlier one stored.
      const number = control.programs ? round : round % (options.keys ?? usualKeys);
      if (!(await this.#hold(`k${number}`, round))) stuck.abort();
    }
    await played;
  }

  /** Returns whether every client had its turn. */
  async #hold(key: string, round: number): Promise<boolean> {
    const election = (this.#election = new Election(key, this.#members, this.#setting));
    const { candidates } = election;
    const first = candidates[round % candidates.length];
    const { modes, reentrant } = this.#setting.options;
    for (const [at, candidate] of candidates.entries()) {
      if (modes === 'read-write') candidate.wants = (at + round) % 3 === 0 ? 'write' : 'read';
      if (reentrant === 'on') candidate.reenterAtTimes();
      election.watch(candidate, 'victim');
      candidate.fieldsOf = (f) => this.#roleOf(candidate, f);
    }
    first.compete();
    await election.sleep(tick);
    // The rivals leave the free key for a while to a client that a fault has just struck.
    await election.started();
    await election.until(() => first.leads, 0.3);
    for (const candidate of candidates) candidate.compete();

    let [seen, announcedAt] = [{ wins: 0, losses: 0 }, election.now];
    let recalled = false;
    this.#activeAt = election.now;
    while (!candidates.every(({ isIdle }) => isIdle) && !election.over.aborted && !this.#isStuck()) {
      const sum = (field: 'wins' | 'losses'): number => candidates.reduce((total, one) => total + one[field], 0);
      if (sum('losses') > seen.losses) this.#lostAt = election.now;
      if (sum('wins') > seen.wins || election.leaders.length > 0) this.#activeAt = election.now;
      if (candidates.some(({ client }) => client.isStarting())) this.#activeAt = this.#startingAt = election.now;
      if (this.#setting.context.control.programs) recalled = this.#passOverStandbys(recalled);
      seen = { wins: sum('wins'), losses: sum('losses') };
      for (const leader of election.leaders) if (this.#mayLeave(leader)) leader.finish();
      if (election.since(announcedAt) >= announceEvery / 2) announcedAt = this.#announceWaiters();
      await election.sleep(tick);
    }
    election.end();
    return candidates.every(({ isIdle }) => isIdle);
  }

  /**
   * A program's copy that does not win may be a standby. So if nobody leads for long, all the copies are started again,
   * and the election ends with the next term. Returns whether that has happened.
   */
  #passOverStandbys(recalled: boolean): boolean {
    const election = this.#election;
    const { candidates, leaders } = election;
    if (this.#faults.size > 0) return false;
    if (recalled && leaders.length > 0) for (const one of candidates) if (!one.leads) one.cancel();
    if (recalled || election.since(Math.max(this.#activeAt, this.#healedAt)) < 3) return recalled;
    for (const candidate of candidates) candidate.compete();
    this.#activeAt = election.now;
    return true;
  }

  /** A little longer than the judge's longest bound, in leases. */
  get #patience(): number {
    return 3 + this.#setting.context.recoveryMs / this.#setting.leaseMs;
  }

  #isStuck(): boolean {
    return (
      this.#faults.size === 0 && this.#election.since(Math.max(this.#activeAt, this.#healedAt)) > 2 * this.#patience
    );
  }

  #mayLeave(leader: Candidate): boolean {
    const election = this.#election;
    const age = election.since(Math.max(leader.since, this.#startingAt));
    const faults = [...this.#faults.values()];
    if (faults.length > 0)
      return faults.every(({ targets, vacates }) => vacates && !targets.includes(leader.client.name));
    if (election.since(this.#healedAt) < aftermath) return false;
    // A leader that was replaced is asked until it says no, or until it is overdue.
    const replaced = election.leaders.find((one) => one.replaced && one.asked);
    if (replaced)
      return election.since(Math.max(this.#healedAt, ...election.leaders.map(({ since }) => since))) > this.#patience;
    if (age >= opening || this.#healedAt > 0) this.#opened = true;
    const length = leader.losses > 0 ? aftermath : 0.1 + 0.2 * this.#setting.context.control.random();
    return (this.#opened || leader.replaced) && age >= length && election.since(this.#lostAt) >= afterLoss;
  }

  /** The `role` field of a call's event, if a fault may be aimed at it. */
  #roleOf(candidate: Candidate, f: string): { role?: string } {
    const election = this.#election;
    const { candidates, leaders } = election;
    this.#opened ||= election.since(0) > 2 * opening;
    const isFresh =
      !candidate.replaced &&
      (candidate.losses === 0 || election.since(candidate.since) > aftermath || !candidate.leads);
    if (!this.#opened || election.since(this.#healedAt) < aftermath || !isFresh) return {};
    const waiters = candidates.filter(
      (one) => one !== candidate && one.state === 'campaigning' && !one.client.isStarting(),
    ).length;
    const roles: Record<string, string | false> = {
      campaign: waiters === 0 && leaders.length === 0 && candidates.every(({ wins }) => wins === 0) && 'campaigner',
      wait: election.isFullFor(candidate) && 'waiter',
      resign: candidate.state === 'resigning' && candidate.losses === 0 && waiters > 0 && 'resigner',
    };
    const role = f in roles ? roles[f] : waiters >= Math.min(2, candidates.length - 1) && 'leader';
    return role ? { role } : {};
  }

  /** Returns the time. */
  #announceWaiters(): number {
    const election = this.#election;
    for (const waiter of election.candidates.filter(
      ({ state, client }) => state === 'campaigning' && !client.paused() && !client.isStarting(),
    )) {
      const { client, owner, since } = waiter;
      const value = {
        client: client.name,
        owner,
        ...this.#roleOf(waiter, 'wait'),
        queued: election.since(since) >= announceEvery,
      };
      if (value.role) client.log({ f: 'wait', key: election.key, value });
    }
    return election.now;
  }

  #marked({ f, id, fault, effect, targets }: Mark): void {
    const election = this.#election as Election | undefined;
    if (f === 'stop') {
      this.#faults.delete(id);
      this.#healedAt = this.#setting.context.clock.now();
      return;
    }
    // Every second time that a fault strikes a leader, the key is free when it returns. A careless renewal then revives it.
    const strikesLeader =
      effect !== 'servers' && !!election?.leaders.some(({ client }) => targets.includes(client.name));
    const strikes = (this.#strikes.get(fault) ?? 0) + Number(strikesLeader);
    this.#strikes.set(fault, strikes);
    this.#faults.set(id, { targets, vacates: strikesLeader && strikes % 2 === 0 });
    // Whoever has had its turn comes back, so that the victim has rivals. The victim campaigns again after the fault.
    if (election?.candidates.some(({ wins }) => wins > 0))
      for (const candidate of election.candidates) candidate.compete();
  }
}
