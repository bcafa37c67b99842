import type { Hold } from '../../adapters/contract.ts';
import type { Holder, Mode } from '../../checker/guarantees/election/holders/coexist.ts';
import type { Value } from '../../checker/history/history.ts';
import type { Client, Completion, ElectorProcess } from '../client.ts';
import { recordable } from '../lease-operations.ts';
import type { Member } from './member.ts';
import type { Setting } from './setting.ts';

/** The fields that name a campaign in the history. */
type Naming = { client: string; owner: string; token?: number | string };

/** What a candidate needs of its election. */
interface Surroundings {
  key: string;
  setting: Setting;
  over: AbortSignal;
  now: number;
  leaders: Candidate[];
  isOverfull: boolean;
  isFullFor(holder: Holder): boolean;
  changed(): Promise<void>;
  until(holds: () => boolean, leases: number): Promise<boolean>;
}

/** A re-entry, or the resign for one, at an age of the term in leases. */
export interface InnerStep {
  age: number;
  f: 'campaign' | 'resign';
  mode?: Mode;
}

/** How long a leader waits to re-enter before it gives up its term. */
const reentryLeases = 2;

/** The term of a client that is only passing through, and the rest between two campaigns. */
const briefLeases = 0.04;
/** How often a leader is asked `leads`. As an overlap begins, the rests double from `overlapMs`, so that a short one is measured. */
const asking = { perLease: 40, leastMs: 10, overlapMs: 50 };

/** A leader works after every yes if it may have been replaced, and otherwise only now and then. */
const yesesPerAct = 5;

/** One client in the election for one key. It campaigns, works while it leads, and resigns, as it is told to. */
export class Candidate {
  readonly member: Member;
  readonly client: Client;
  state: 'idle' | 'campaigning' | 'leading' | 'resigning' = 'idle';
  /** When it entered that state. */
  since = 0;
  wins = 0;
  /** How many of its campaigns threw, and how many of its terms ended with a no. */
  errors = 0;
  losses = 0;
  /** Whether a rival has won during its term, although there was no room. */
  replaced = false;
  /** Whether its elector has `leads`. */
  asked = false;
  /** The name of its latest campaign. */
  owner = '';
  /** The mode in which it campaigns, if the lock has modes. */
  wants: Mode | undefined;
  /** What it does in its term after so many wins, if the lock is re-entrant. */
  innerSteps: (wins: number) => readonly InnerStep[] = () => [];
  /** Returns further fields for the event of a call. */
  fieldsOf: ((f: string) => Record<string, Value>) | undefined;
  readonly #election: Surroundings;
  readonly #keepsName: boolean;
  /** Whether it keeps each term for as long as it can, stops after its next one, or stops now. */
  #goal: 'lead' | 'finish' | 'stop' = 'stop';
  #mustResign = false;
  /** The mode of each campaign for which it has not resigned yet. */
  #open: (Mode | undefined)[] = [];
  #cancelled = new AbortController();

  constructor(member: Member, election: Surroundings, keepsName: boolean) {
    this.member = member;
    this.client = member.client;
    this.#election = election;
    this.#keepsName = keepsName;
  }

  get leads(): boolean {
    return this.state === 'leading';
  }

  /** A writer that has downgraded is a reader. */
  get mode(): Mode | undefined {
    return this.leads && this.wants && !this.#open.includes('write') ? 'read' : this.wants;
  }

  /** From now on, in every second term, it re-enters at once and soon resigns for that. */
  reenterAtTimes(): void {
    const steps = (mode?: Mode): InnerStep[] => [
      { age: 0, f: 'campaign', mode },
      { age: 0.15, f: 'resign', mode },
    ];
    this.innerSteps = (wins) => (wins % 2 === 1 ? steps(this.wants) : []);
  }

  get isIdle(): boolean {
    return this.state === 'idle';
  }

  /** It campaigns until it wins, keeps its term, and campaigns again if that ends. */
  compete(): void {
    this.#goal = 'lead';
    if (this.isIdle) void this.#run();
  }

  /** It resigns, or goes on until it has had a brief term, and then it is idle. */
  finish(): void {
    if (this.#goal === 'lead') this.#goal = 'finish';
    void this.#election.changed();
  }

  /** It ends its present term. */
  resign(): void {
    this.#mustResign = this.leads;
    void this.#election.changed();
  }

  /** It gives up its campaign. If that wins all the same, the term is brief. */
  cancel(): void {
    this.#goal = 'stop';
    this.#cancelled.abort();
  }

  #enter(state: Candidate['state']): Promise<void> {
    if (state !== this.state) this.since = this.#election.now;
    this.state = state;
    return this.#election.changed();
  }

  async #run(): Promise<void> {
    const { over } = this.#election;
    await this.#enter('campaigning');
    while (this.#goal !== 'stop' && !over.aborted) {
      const process = await this.member.running;
      if (!process || over.aborted) break;
      const ending = await this.#try(process);
      if (ending !== 'no-term' && this.#goal === 'finish') break;
      await this.#enter('campaigning');
      if (ending !== 'lost') await this.#election.until(() => false, briefLeases);
    }
    void this.client.leave();
    await this.#enter('idle');
  }

  /** One campaign, and its term if it wins. */
  async #try(process: ElectorProcess): Promise<'no-term' | 'lost' | 'resigned'> {
    const { name } = this.client;
    const { setting, over } = this.#election;
    const naming = { client: name, owner: this.#keepsName ? name : `${name}-${this.member.campaigns++}` };
    this.owner = naming.owner;
    this.#open = [];
    const term = await this.#campaign(process, naming, { mode: this.wants });
    if (term) {
      this.wins++;
      this.member.hasLed = true;
      if (this.#election.isFullFor(this)) for (const rival of this.#election.leaders) rival.replaced = true;
      this.replaced = this.#mustResign = false;
      await this.#enter('leading');
    }
    const lost = !!term && !(await this.#work(process, term));
    if (lost) this.losses++;
    // Any holder of a semaphore may be the one that was replaced, until one of them says so.
    if (lost && this.replaced && (setting.options.permits ?? 1) > 1)
      for (const holder of this.#election.leaders) holder.replaced = holder === this;
    if (!over.aborted && !process.ended.aborted && (!lost || setting.options['resign-after-loss'] === 'on')) {
      if (term) await this.#enter('resigning');
      for (const mode of this.#open.toReversed()) {
        if (!over.aborted && !process.ended.aborted) await this.#resign(process, naming, mode);
      }
    }
    return term ? (lost ? 'lost' : 'resigned') : 'no-term';
  }

  async #resign(process: ElectorProcess, naming: Naming, mode: Mode | undefined): Promise<void> {
    this.#open.splice(this.#open.lastIndexOf(mode), 1);
    await this.#call(process, 'resign', { ...naming, ...(mode && { mode }) }, async (key) => {
      await process.elector.resign(key, naming.owner, ...(mode ? [{ mode }] : []));
      return { type: 'ok' };
    });
  }

  /** Returns whether the term goes on. A leader that cannot re-enter is only a waiter until its campaign has ended. */
  async #takeInnerStep(process: ElectorProcess, naming: Naming, step: InnerStep): Promise<boolean> {
    const mode = this.wants && step.mode;
    if (step.f === 'resign') return this.#resign(process, naming, mode).then(() => true);
    let isOpen = true;
    const reentered = this.#campaign(process, naming, { mode, reentry: true }).finally(() => {
      isOpen = false;
      void this.#election.changed();
    });
    await this.#election.until(() => !isOpen || this.replaced, reentryLeases);
    if (!isOpen) return (await reentered) !== undefined;
    if (!this.#election.over.aborted) this.#cancelled.abort();
    await Promise.all([this.#enter('campaigning'), reentered]);
    return false;
  }

  async #campaign(process: ElectorProcess, naming: Naming, { mode, reentry }: Hold): Promise<Naming | undefined> {
    const hold = { ...(mode && { mode }), ...(reentry && { reentry }) };
    this.#open.push(mode);
    const { setting } = this.#election;
    const { ttlMs } = setting.context.timing;
    const term = { ...naming };
    const { signal } = (this.#cancelled = new AbortController());
    const { type } = await this.#call(process, 'campaign', { ...naming, ttlMs, ...hold }, async (key) => {
      const cancelled = (): void => {
        if (!process.ended.aborted) this.client.log({ f: 'cancel', key, value: naming });
      };
      signal.addEventListener('abort', cancelled);
      try {
        const answer = await process.elector.campaign(
          key,
          naming.owner,
          ttlMs,
          signal,
          ...(mode || reentry ? [hold] : []),
        );
        if (!answer) return { type: 'fail' };
        if (answer.token !== undefined) term.token = recordable(answer.token);
        setting.leaseMs = Math.max(setting.leaseMs, answer.ttlMs ?? 0);
        return { type: 'ok', value: { ...term, ttlMs: answer.ttlMs ?? ttlMs } };
      } catch (error) {
        this.errors++;
        throw error;
      } finally {
        signal.removeEventListener('abort', cancelled);
      }
    });
    return type === 'ok' ? term : undefined;
  }

  /** Asks `leads` and works, in turn, until the term may end. Returns `false` if it ends with a no. */
  async #work(process: ElectorProcess, term: Naming): Promise<boolean> {
    const election = this.#election;
    const { context, options, resource, leaseMs } = election.setting;
    const { client, owner, token } = term;
    const leads = process.elector.leads?.bind(process.elector);
    this.asked = leads !== undefined;
    const ask = async (key: string): Promise<Completion> => ({ type: (await leads!(key, owner)) ? 'ok' : 'fail' });
    // Any two holders of a semaphore may work together, so no token refuses one.
    const fence = (options.permits ?? 1) > 1 ? undefined : token;
    const act = async (key: string) => resource.receive(key, fence, this.mode === 'read');
    const steps = [...this.innerSteps(this.wins)];
    const everyMs = Math.max(leaseMs / asking.perLease, asking.leastMs);
    const ageMs = (): number => election.now - this.since;
    const mayEnd = (): boolean => this.#mustResign || (this.#goal !== 'lead' && ageMs() >= briefLeases * leaseMs);
    for (let yeses = 0; ; yeses++) {
      const leaders = election.leaders.length;
      if (leads && (await this.#call(process, 'leads', { client, owner }, ask)).type !== 'ok')
        return process.ended.aborted;
      // A program does its own work.
      if (!context.control.programs && (yeses % yesesPerAct === 0 || this.replaced || election.isOverfull))
        await this.#call(process, 'act', term, act);
      const leftMs = (options['work-ms'] ?? Infinity) - ageMs();
      if (mayEnd() || leftMs <= 0 || process.ended.aborted) return true;
      const step = steps.length > 0 && ageMs() >= steps[0].age * leaseMs ? steps.shift() : undefined;
      if (step && !(await this.#takeInnerStep(process, { client, owner }, step))) return true;
      // It is asked at once when a rival wins, so that even a short overlap shows.
      const overlapMs = election.isOverfull
        ? Math.max(asking.overlapMs, Math.min(...election.leaders.map(({ since }) => election.now - since)))
        : Infinity;
      const restMs = Math.min(Math.min(everyMs, overlapMs) * (0.8 + 0.4 * context.control.random()), leftMs);
      await election.until(() => election.leaders.length > leaders || mayEnd(), restMs / election.setting.leaseMs);
      if (election.over.aborted) return true;
      // Work that a pause has interrupted is done afterwards, unasked. Only a token can stop that.
      if (token !== undefined && this.client.paused()) await this.#call(process, 'act', term, act);
    }
  }

  #call(
    process: ElectorProcess,
    f: string,
    value: Record<string, Value>,
    perform: (key: string) => Promise<Completion>,
  ) {
    const { key } = this.#election;
    return process.call({ f, key, value: { ...value, ...this.fieldsOf?.(f) } }, () => perform(key));
  }
}
