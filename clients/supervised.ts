import { type AdapterContext, NotApplied, type Store } from '../adapters/contract.ts';
import { answers, confirmsWrite, isElectorMethod, isValue, type Method, methods, wrongAnswer } from './answers.ts';
import { describeCall, describeValue, messageOf } from './describe.ts';
import type { AdapterInstance, InstanceEvents, Launcher, Limits } from './instance.ts';

/** The adapter broke its side of the contract, which says nothing about the store. */
export interface Malfunction {
  message: string;
  /** Whether a violation in the history still counts, as it does if only `close` hung. */
  leavesHistoryTrue: boolean;
}

/** How the calls of one method have ended. */
export interface CallTally {
  calls: number;
  answers: number;
  errors: number;
  lastError?: string;
  /** The answers that confirmed a write or a grant, and those of them during which the client's link carried nothing. */
  writes: number;
  unsentWrites: number;
}

export const emptyTallies = (): ReadonlyMap<Method, CallTally> =>
  new Map(methods.map((method) => [method, { calls: 0, answers: 0, errors: 0, writes: 0, unsentWrites: 0 }]));

/** What a run adds to the supervision of an instance. */
export interface Supervision extends Pick<InstanceEvents, 'stalled'> {
  /** Shared by the successive instances of one client. */
  tallies?: ReadonlyMap<Method, CallTally>;
  /** How many messages the client's link has carried to the store so far. */
  sent?(this: void): number;
  /** Whether a fault was in force at any time in the last `ms`. */
  faultWithin?(this: void, ms: number): boolean;
  /** Sets a timer, and answers what cancels it. By default in real time. */
  after?(this: void, ms: number, callback: () => void): () => void;
}

type Untrusted = Record<string, ((...args: unknown[]) => unknown) | undefined>;

const longestCloseMs = 5000;

function afterRealTime(ms: number, callback: () => void): () => void {
  const timer = setTimeout(callback, ms);
  return () => clearTimeout(timer);
}

/** One instance of a user's adapter, held to the contract: it must answer in time and with the right type. */
export class Supervised {
  readonly instance: AdapterInstance;
  readonly #limits: Limits;
  readonly #log: (text: string) => void;
  readonly #supervision: Supervision;
  readonly #tallies: ReadonlyMap<Method, CallTally>;
  readonly #malfunction = new AbortController();
  /** Each wait that is still going on: how to reject it, and whether it could yet turn out to be a hang. */
  readonly #waits = new Map<Promise<unknown>, { abandon(error: Error): void; mayHang(): boolean }>();
  #untrusted: Untrusted = {};
  #closing = false;
  /** Once it is set, nothing that the instance does is a malfunction. */
  #excused = false;

  constructor(
    launch: Launcher,
    context: AdapterContext,
    limits: Limits,
    log: (text: string) => void,
    supervision: Supervision = {},
  ) {
    this.#limits = limits;
    this.#log = log;
    this.#supervision = supervision;
    this.#tallies = supervision.tallies ?? emptyTallies();
    const { stalled } = supervision;
    this.instance = launch(context, { log, malfunction: (what) => this.#fail(what), stalled }, limits);
  }

  /** Aborts at the first malfunction, with a `Malfunction` as its reason. */
  get malfunction(): AbortSignal {
    return this.#malfunction.signal;
  }

  /** Throws, with a message for the user, if the adapter does not start. */
  async start(interrupted: AbortSignal): Promise<Store> {
    const { startupMs } = this.#limits;
    const giveUp = (): void => void this.#fail('was interrupted while it started');
    interrupted.addEventListener('abort', giveUp);
    try {
      const late = () => `did not start within ${startupMs / 1000} s, which --set startup-ms=N changes`;
      const store = (await this.#within(startupMs, this.instance.store, late)) as Untrusted | undefined;
      const present = methods.filter((method) => typeof store?.[method] === 'function');
      // A store may have a method of its own that is named like one of an elector's.
      const ofStore = present.filter((method) => !isElectorMethod(method));
      const offered = ofStore.length > 0 && !present.includes('resign') ? ofStore : present;
      if (offered.length === 0) {
        throw this.#fail(`gave ${describeValue(store)}; expected a store with methods such as get or campaign`);
      }
      if (offered.includes('campaign') && !offered.includes('resign')) {
        throw this.#fail('has campaign but no resign; expected both');
      }
      this.malfunction.throwIfAborted();
      this.#untrusted = store!;
      return Object.fromEntries(offered.map((method) => [method, (...args: unknown[]) => this.#call(method, args)]));
    } catch (cause) {
      const { message } = this.#fail(`could not start: ${messageOf(cause)}`);
      await this.instance.dispose();
      throw new Error(message, { cause });
    } finally {
      interrupted.removeEventListener('abort', giveUp);
    }
  }

  /** Ends it as a crash would. Its open calls reject, and nothing that it does from now on is a malfunction. */
  kill(): Promise<void> {
    this.#excused = true;
    this.instance.kill?.();
    this.#abandonWaits(new Error('the client crashed'));
    return this.instance.dispose();
  }

  /** Never rejects. It first waits for the calls that the run gave up on, to tell a slow one from one that hangs. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.#waits].flatMap(([wait, call]) => (call.mayHang() ? [wait] : [])));
    this.#closing = true;
    const closeMs = Math.min(longestCloseMs, this.#limits.hangMs);
    // A library may well hang or throw when it is closed under a campaign, and a campaign that waits is no malfunction.
    this.#excused = this.#waits.size > 0;
    const late = () => `did not finish close() within ${closeMs / 1000} s`;
    await this.#within(closeMs, (async () => this.#untrusted.close?.())(), late).catch((error: unknown) =>
      // A client that a fault left without a connection may well complain, and no answer depends on it.
      this.#log(`close() failed: ${messageOf(error)}\n`),
    );
    await this.instance.dispose();
    this.#abandonWaits(new Error('the run is over'));
  }

  async #call(method: Method, args: unknown[]): Promise<unknown> {
    if (this.malfunction.aborted) throw new NotApplied('not sent, since the adapter has malfunctioned');
    const { sent } = this.#supervision;
    const tally = this.#tallies.get(method)!;
    const sentBefore = sent?.();
    tally.calls++;
    const answer = await this.#answerTo(method, args).catch((error: unknown) => {
      const gaveUp = this.#excused || this.#closing || (method === 'campaign' && (args[3] as AbortSignal).aborted);
      if (!gaveUp) {
        tally.errors++;
        tally.lastError = messageOf(error).slice(0, 200);
      }
      // The adapter's class may come from another copy of this package.
      throw error instanceof Error && error.name === 'NotApplied' ? new NotApplied(error.message) : error;
    });
    tally.answers++;
    const wrong = wrongAnswer(method, args, answer);
    if (wrong) throw this.#fail(wrong);
    if (sent && confirmsWrite(method, answer)) {
      tally.writes++;
      if (sent() === sentBefore) tally.unsentWrites++;
    }
    return answer;
  }

  #answerTo(method: Method, args: unknown[]): Promise<unknown> {
    const { hangMs } = this.#limits;
    const given = method === 'watch' ? [args[0], this.#checkedListener(args)] : args;
    const answer = (async () => this.#untrusted[method]?.(...given))();
    const late = () =>
      `did not answer ${describeCall(method, args)} within ${hangMs / 1000} s; expected ${answers[method].expected}`;
    if (!isElectorMethod(method)) return this.#within(hangMs, answer, late);
    // A campaign may wait for ever. So may any call of an elector that began during a fault, or in the recovery from one.
    const mayHang = () => method !== 'campaign' && !this.#supervision.faultWithin?.(2 * hangMs);
    return this.#within(hangMs, answer, () => (mayHang() ? late() : undefined), mayHang);
  }

  #checkedListener(args: unknown[]) {
    return (key: unknown, value: unknown): void => {
      if (typeof key === 'string' && isValue(value)) return (args[1] as (...change: unknown[]) => void)(key, value);
      const told = `told the listener of ${describeCall('watch', args)} of ${describeValue(key)} and ${describeValue(value)}`;
      this.#fail(`${told}; expected a key and a string, or null for a deletion`);
    };
  }

  /** Waits for `work`, but not past a malfunction. After `ms` it asks `late`, and a complaint from that is one. */
  #within(ms: number, work: Promise<unknown>, late: () => string | undefined, mayHang = () => true): Promise<unknown> {
    let abandon!: (error: Error) => void;
    let overdue = false;
    const wait = new Promise((resolve, reject) => {
      abandon = reject;
      work.then(resolve, reject);
    });
    const cancel = (this.#supervision.after ?? afterRealTime)(ms, () => {
      const complaint = late();
      if (complaint) this.#fail([complaint, this.instance.clue?.()].filter(Boolean).join('; '));
      else overdue = true;
    });
    this.#waits.set(wait, { abandon, mayHang: () => !overdue && mayHang() });
    return wait.finally(() => {
      cancel();
      this.#waits.delete(wait);
    });
  }

  #abandonWaits(error: Error): void {
    for (const wait of this.#waits.values()) wait.abandon(error);
  }

  /** Records a malfunction. Only the first counts, since the others follow from it. */
  #fail(what: string): Error {
    const malfunction: Malfunction = this.malfunction.reason ?? {
      message: `the adapter ${what}`,
      leavesHistoryTrue: this.#closing,
    };
    if (!this.#excused) this.#malfunction.abort(malfunction);
    const error = new Error(malfunction.message);
    this.#abandonWaits(error);
    return error;
  }
}
