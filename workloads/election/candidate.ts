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
  changed(): Promise<void>;
  until(holds: () => boolean, leases: number): Promise<boolean>;
}

/** The term of a client that is only passing through, and the rest between two campaigns. */
const briefLeases = 0.04;
/** How often a leader is asked `leads`: so many times a lease, within these bounds. */
const asking = { perLease: 40, leastMs: 10, mostMs: 250 };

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
  /** Whether a rival has won during its term. */
  replaced = false;
  /** Whether its elector has `leads`. */
  asked = false;
  /** The name of its latest campaign. */
  owner = '';
  /** Returns further fields for the event of a call. */
  fieldsOf: ((f: string) => Record<string, Value>) | undefined;
  readonly #election: Surroundings;
  readonly #keepsName: boolean;
  /** Whether it keeps each term for as long as it can, stops after its next one, or stops now. */
  #goal: 'lead' | 'finish' | 'stop' = 'stop';
  #mustResign = false;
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
    await this.#enter('idle');
  }

  /** One campaign, and its term if it wins. */
  async #try(process: ElectorProcess): Promise<'no-term' | 'lost' | 'resigned'> {
    const { name } = this.client;
    const { setting, over } = this.#election;
    const naming = { client: name, owner: this.#keepsName ? name : `${name}-${this.member.campaigns++}` };
    this.owner = naming.owner;
    const term = await this.#campaign(process, naming);
    if (term) {
      this.wins++;
      for (const rival of this.#election.leaders) rival.replaced = true;
      this.replaced = this.#mustResign = false;
      await this.#enter('leading');
    }
    const lost = !!term && !(await this.#work(process, term));
    if (lost) this.losses++;
    if (!over.aborted && !process.ended.aborted && (!lost || setting.options['resign-after-loss'] === 'on')) {
      if (term) await this.#enter('resigning');
      await this.#call(process, 'resign', naming, async (key) => {
        await process.elector.resign(key, naming.owner);
        return { type: 'ok' };
      });
    }
    return term ? (lost ? 'lost' : 'resigned') : 'no-term';
  }

  async #campaign(process: ElectorProcess, naming: Naming): Promise<Naming | undefined> {
    const { setting } = this.#election;
    const { ttlMs } = setting.context.timing;
    const term = { ...naming };
    const { signal } = (this.#cancelled = new AbortController());
    const { type } = await this.#call(process, 'campaign', { ...naming, ttlMs }, async (key) => {
      const cancelled = (): void =>
        void (process.ended.aborted || this.client.log({ f: 'cancel', key, value: naming }));
      signal.addEventListener('abort', cancelled);
      try {
        const answer = await process.elector.campaign(key, naming.owner, ttlMs, signal);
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
    const act = async (key: string) => resource.receive(key, token);
    const everyMs = Math.min(Math.max(leaseMs / asking.perLease, asking.leastMs), asking.mostMs);
    const ageMs = (): number => election.now - this.since;
    const mayEnd = (): boolean => this.#mustResign || (this.#goal !== 'lead' && ageMs() >= briefLeases * leaseMs);
    for (let yeses = 0; ; yeses++) {
      const leaders = election.leaders.length;
      if (leads && (await this.#call(process, 'leads', { client, owner }, ask)).type !== 'ok')
        return process.ended.aborted;
      if (yeses % yesesPerAct === 0 || this.replaced || leaders > 1) await this.#call(process, 'act', term, act);
      const leftMs = (options['work-ms'] ?? Infinity) - ageMs();
      if (mayEnd() || leftMs <= 0 || process.ended.aborted) return true;
      // It is asked at once when a rival wins, so that even a short overlap shows.
      const restMs = Math.min(everyMs * (0.8 + 0.4 * context.control.random()), leftMs);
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
