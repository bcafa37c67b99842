// What the clients of one episode do. These steps arrange the situations in which locks fail. The judge relies on none of them.
import type { Candidate } from './candidate.ts';
import { Election } from './election.ts';
import { modesOf } from './holders/tasks.ts';
import { situations, type Stage } from './holders/situations.ts';
import type { Group } from './member.ts';
import type { Script } from './script.ts';
import type { Setting } from './setting.ts';
import { handOver, stopAll, waitOrRecall } from './standbys.ts';
import type { Traffic } from './traffic.ts';

/** What an episode needs to know of the lock, and of the judge. Lengths are in leases. */
export interface Knowledge {
  /** The longest time between two requests of a leader, and of a waiter. */
  renewalGap: number;
  waiterSilence: number;
  /** Whether the episode has shown enough about this guarantee that there is no need to wait any longer. */
  isSettled(guarantee: 'recovers' | 'loss-noticed', isPastBound: boolean): Promise<boolean>;
}

// All in leases.
/** Time enough for a client to send its first requests. */
const moment = 0.1;
/** A term must outlast its first lease to show that the lock still renews. */
const pastOneLease = 1.25;
/** How long a rival leads before a fault that waited for it heals. */
const overlapSeen = 0.3;
/** How long the victim's cancel has to reach its lock before the request goes on. */
const cancelLead = 0.03;

/** One victim and its rivals, on a key of their own. Call `prepare`, `enter` and `close` in turn. */
export class Episode {
  readonly election: Election;
  readonly victim: Candidate;
  readonly traffic: Traffic;
  /** When its first fault began, or its victim cancelled. */
  struckAt: number | undefined;
  /** Whether it gave up waiting for something before the judge could say that it was overdue. */
  gaveUp = false;
  readonly #script: Script;
  readonly #rivals: Candidate[];
  /** They hold all the permits of a semaphore but one, so that the others compete as for a plain lock. */
  readonly #fillers: Candidate[];
  readonly #knowledge: Knowledge;
  readonly #takenOver = new AbortController();
  #rivalsMoved: Promise<void> | undefined;
  #stuck = false;

  constructor(key: string, script: Script, group: Group, setting: Setting, knowledge: Knowledge) {
    this.election = new Election(key, group, setting, script.identity);
    this.victim = this.election.candidates[script.victim ?? 0];
    this.traffic = this.election.watch(this.victim, 'victim');
    this.#script = script;
    this.#rivals = this.election.candidates.filter((candidate) => candidate !== this.victim);
    // The first rival may have to lead, which a program's standby never does.
    if (this.#ofPrograms) this.#rivals.sort((a, b) => Number(b.member.hasLed) - Number(a.member.hasLed));
    for (const rival of this.#rivals) this.election.watch(rival, 'rival');
    const { permits = 1, modes, reentrant } = setting.options;
    this.#fillers = this.#rivals.splice(this.#rivals.length - permits + 1);
    const wanted = (script.situation ? situations[script.situation].modes : script.modes) ?? ['write'];
    for (const [at, candidate] of [this.victim, ...this.#rivals].entries())
      candidate.wants = modes === 'read-write' ? (wanted[at] ?? wanted.at(-1)) : undefined;
    if (reentrant === 'on' && !script.situation) this.victim.reenterAtTimes();
    this.#knowledge = knowledge;
    if (script.cancel) this.#cancelAt(script.cancel);
  }

  /** Aborts a little after a rival has led under the fault. */
  get takenOver(): AbortSignal {
    return this.#takenOver.signal;
  }

  get #ofPrograms(): boolean {
    return this.election.setting.context.control.programs !== undefined;
  }

  readonly rivalsStarted = (): Promise<void> => this.election.started(this.#rivals);

  /** Each client has one brief term, so that its connections are open and its code is loaded. */
  async warmUp(): Promise<void> {
    const { candidates, setting } = this.election;
    for (const mode of modesOf(setting.options)) {
      for (const candidate of this.#stuck ? [] : candidates) {
        candidate.wants = mode;
        candidate.compete();
      }
      await this.#leave(candidates);
    }
  }

  /** Takes the steps that come before the script's phase, or into it if it is one that lasts. Returns whether they worked. */
  async prepare(termMayEnd?: () => boolean): Promise<boolean> {
    const { election, victim } = this;
    const { phase, wins = 0, leases, rivals, situation } = this.#script;
    const [first, ...others] = this.#rivals;
    await election.sleep(0.002 + (moment / 2) * election.setting.context.control.random());
    if (!(await this.#hold(this.#fillers))) return false;
    if (situation) return situations[situation].arrange(this.#stage()).then(() => !this.#stuck);
    for (let won = 0; won < wins; won++) {
      victim.compete();
      victim.finish();
      if (!(await this.#waitFor(() => victim.isIdle, 'recovers'))) return false;
    }
    if (phase === 'campaigning') return true;

    const holder = phase === 'waiting' || phase === 'taking-over' ? first : victim;
    if (!(await this.#hold([holder]))) return false;
    if (holder === first) victim.compete();
    else if (election.isFullFor(first)) first.compete();
    // A second reader must be in before a writer queues, since it may have to wait behind that one.
    else if (!(await this.#hold([first]))) return false;
    // A client that takes over, or a rival that is to leave the key free, must have nobody behind it yet.
    if (phase !== 'taking-over' && rivals !== 'leave') {
      if (holder === first) await election.sleep(moment / 2);
      for (const rival of others) rival.compete();
    }
    if (phase === 'waiting' || phase === 'leading') return true;
    await election.started();
    await election.sleep(leases ?? 1.5 * moment);
    while (termMayEnd?.() === false && !election.over.aborted) await election.sleep(2 * moment);
    return true;
  }

  /** Takes the step with which a brief phase begins. */
  async enter(): Promise<void> {
    const { election, victim } = this;
    const { phase, cancel } = this.#script;
    if (phase === 'campaigning') victim.compete();
    if (phase === 'taking-over') this.#rivals[0].finish();
    if (phase === 'resigning') victim.resign();
    if (cancel !== undefined) await election.started();
    if (cancel === 0) {
      await election.sleep(3 * moment);
      this.#cancel();
    }
    if (cancel) await election.until(() => this.struckAt !== undefined || victim.leads, 2);
  }

  /** Call it as each fault begins. */
  struck(): void {
    this.struckAt ??= this.election.now;
    this.#rivalsMoved ??= this.#moveRivals();
  }

  /** Call it once the faults are healed. The victim gets to win and to lead, and then all leave in turn. */
  async close(): Promise<void> {
    const { election, victim } = this;
    const healedAt = election.now;
    this.#takenOver.abort();
    void election.changed();
    await this.#rivalsMoved;
    // A term that the fault ends after all is followed by one more.
    for (let tries = 0; tries < 2 && this.struckAt !== undefined && !this.#stuck; tries++) {
      await this.#awaitNotice();
      if (!victim.leads) await this.#letVictimWin();
      if (this.#stuck) return;
      const { losses } = victim;
      this.#rivals.at(this.#ofPrograms ? 0 : -1)!.compete();
      await election.started();
      const left = pastOneLease + this.#knowledge.waiterSilence - election.since(Math.max(healedAt, victim.since));
      await election.until(() => !victim.leads || election.isOverfull, left);
      await this.#awaitNotice();
      if (victim.losses === losses) break;
    }
    if (this.#ofPrograms && !this.#stuck) {
      await handOver(election, (holds) => this.#waitFor(holds, 'recovers'));
      return stopAll(election, election.candidates);
    }
    // The last permit must still be there at the end, so the others are given back after it.
    await this.#leave([victim, ...this.#rivals]);
    await this.#leave(this.#fillers);
  }

  /** Returns whether they all came to lead. */
  async #hold(candidates: readonly Candidate[]): Promise<boolean> {
    if (this.#stuck) return false;
    for (const candidate of candidates) candidate.compete();
    return this.#waitFor(() => candidates.every(({ leads }) => leads), 'recovers');
  }

  async #leave(candidates: readonly Candidate[]): Promise<void> {
    if (this.#stuck) return;
    for (const candidate of candidates) candidate.finish();
    await this.#waitFor(() => candidates.every(({ isIdle }) => isIdle), 'recovers');
    if (this.#ofPrograms) await stopAll(this.election, candidates);
  }

  #stage(): Stage {
    const sleep = (leases: number) => this.election.sleep(this.#stuck ? 0 : leases);
    return {
      contenders: [this.victim, ...this.#rivals],
      fillers: this.#fillers,
      hold: (...candidates) => this.#hold(candidates),
      leave: (...candidates) => this.#leave(candidates),
      queue: async (...candidates) => {
        for (const candidate of this.#stuck ? [] : candidates) {
          candidate.compete();
          await sleep(1.5 * moment);
        }
      },
      sleep,
    };
  }

  #cancelAt(number: number): void {
    this.traffic.onRequest = (request) => {
      if (this.struckAt !== undefined || request.phase !== this.#script.phase || request.number !== number)
        return undefined;
      this.#cancel();
      return this.election.sleep(cancelLead);
    };
  }

  #cancel(): void {
    this.victim.cancel();
    this.struck();
  }

  /** While the fault is in force, the rivals go for the key. They keep it, or one takes it and frees it again. */
  async #moveRivals(): Promise<void> {
    const { election } = this;
    const { phase, rivals } = this.#script;
    const winsOf = (): number => this.#rivals.reduce((sum, { wins }) => sum + wins, 0);
    const winsBefore = phase === 'waiting' ? 0 : winsOf();
    await election.sleep(moment);
    // The leader that has just made way for the victim stays away.
    const movers = phase === 'taking-over' && this.#rivals.length > 1 ? this.#rivals.slice(1) : this.#rivals;
    for (const rival of rivals === 'leave' ? movers.slice(0, 1) : this.#rivals) {
      rival.compete();
      if (rivals === 'leave') rival.finish();
    }
    await election.until(() => winsOf() > winsBefore || this.takenOver.aborted, Infinity);
    await election.until(() => this.takenOver.aborted, overlapSeen);
    this.#takenOver.abort();
  }

  /** A leader that was replaced is asked until it says no, or until it is overdue. */
  async #awaitNotice(): Promise<void> {
    const { election, victim } = this;
    const noticed = (): boolean => !election.isOverfull && !(victim.leads && victim.replaced);
    if (noticed()) return;
    if (await (victim.asked ? this.#waitFor(noticed, 'loss-noticed') : election.until(noticed, overlapSeen))) return;
    victim.resign();
    await election.until(() => !victim.leads, 1);
  }

  async #letVictimWin(): Promise<void> {
    const { election, victim } = this;
    const { wins } = victim;
    const hasWon = (): boolean => victim.wins > wins;
    if (this.#rivals.some(({ isIdle }) => !isIdle)) {
      const isTaken = (): boolean => election.isFullFor({}) || [victim, ...this.#rivals].every(({ isIdle }) => isIdle);
      if (!(await this.#waitFor(isTaken, 'recovers'))) return;
      // What the victim sent late, or sends as it resigns, may harm that leader. The next renewal or poll shows it.
      await election.until(() => victim.state !== 'resigning', 1);
      const { renewalGap, waiterSilence } = this.#knowledge;
      await election.until(hasWon, Math.max(renewalGap, waiterSilence) + moment);
      await this.#awaitNotice();
    }
    for (const rival of this.#rivals) rival.finish();
    victim.compete();
    await this.#waitFor(() => victim.leads || hasWon(), 'recovers');
  }

  /** Returns whether the condition came to hold. If a program's copies do not bring it about, the win of any will do. */
  async #waitFor(holds: () => boolean, guarantee: 'recovers' | 'loss-noticed'): Promise<boolean> {
    if (!this.#ofPrograms || guarantee !== 'recovers') return this.#waitUntilOverdue(holds, guarantee);
    const { election } = this;
    if (await waitOrRecall(election, holds, 2 + this.#knowledge.waiterSilence)) return true;
    await this.#waitUntilOverdue(() => holds() || election.leaders.length > 0, guarantee);
    return holds();
  }

  /** Waits until the condition holds, or until the judge finds it overdue. So no bound of the judge's is repeated here. */
  async #waitUntilOverdue(holds: () => boolean, guarantee: 'recovers' | 'loss-noticed'): Promise<boolean> {
    const { election } = this;
    const { context, leaseMs } = election.setting;
    const beganAt = election.now;
    const longestBound = 2 + context.recoveryMs / leaseMs;
    for (let step = 2.2; !(await election.until(holds, step)); step = Math.max(0.4, election.since(beganAt) / 5)) {
      const allThrow = election.candidates.every(({ wins, errors }) => wins === 0 && errors > 2);
      this.gaveUp ||= election.over.aborted || allThrow || election.since(beganAt) > 3 * longestBound;
      if (!this.gaveUp && !(await this.#knowledge.isSettled(guarantee, election.since(beganAt) > longestBound)))
        continue;
      this.#stuck ||= guarantee === 'recovers';
      return false;
    }
    return true;
  }
}
