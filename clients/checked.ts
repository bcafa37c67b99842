import { NotApplied, type Store } from '../adapters/contract.ts';
import { type AnyCall, isValue, type Method, methodRules, methodsIn, wrapMethods } from '../adapters/methods.ts';
import { isNotApplied } from '../adapters/request-channel.ts';
import type { Clock } from '../nemesis/clock.ts';
import { describeCall, describeValue, messageOf, wrongAnswer } from './describe.ts';
import type { Instance, InstanceEvents, Launch, Launcher } from './instance.ts';
import type { ProgramEvent } from './program/program.ts';
import type { CallTallies } from './tallies.ts';

/** The adapter broke its side of the contract, which says nothing about the store. */
export interface Malfunction {
  message: string;
  /** Whether a violation in the history still counts, as it does if only `close` hung. */
  leavesHistoryTrue: boolean;
}

/** One life of a client: what its code is started with, and what that code is checked against. */
export interface Life extends Omit<Launch, 'events'>, Omit<InstanceEvents, 'malfunction'> {
  after: Clock['after'];
  tallies: CallTallies;
  report(this: void, event: ProgramEvent): void;
  /** Whether a fault was in force at any time in the last `ms`. */
  faultWithin(this: void, ms: number): boolean;
  /** Is told of the first malfunction after the start. One during the start makes the start fail. */
  malfunctioned(this: void, malfunction: Malfunction): void;
}

const longestCloseMs = 5000;

/** Starts a user's code and holds it to the contract: it must answer in time and with the right type. */
export function checked(launcher: Launcher, life: Life): Instance {
  const check = new ContractCheck(launcher, life);
  return { ...check.instance, store: check.start(), kill: () => check.kill(), close: () => check.close() };
}

class ContractCheck {
  readonly instance: Instance<unknown>;
  readonly #life: Life;
  /** Each wait that is still going on: how to reject it, and whether it could yet turn out to be a hang. */
  readonly #waits = new Map<Promise<unknown>, { abandon(error: Error): void; mayHang(): boolean }>();
  /** Present once it has started. */
  #unchecked: Store | undefined;
  #firstFailure: string | undefined;
  #closing = false;
  /** Once it is set, nothing that the instance does is a malfunction. */
  #excused = false;

  constructor(launcher: Launcher, life: Life) {
    const { log, stalled } = (this.#life = life);
    this.instance = launcher({ ...life, events: { log, stalled, malfunction: (what) => void this.#fail(what) } });
  }

  /** Throws, with a message for the user, if the adapter does not start. */
  async start(): Promise<Store> {
    const { startupMs } = this.#life.limits;
    const late = () => `did not start within ${startupMs / 1000} s, which --set startup-ms=N changes`;
    const store = await this.#within(startupMs, this.instance.store, late).catch((error: unknown) => {
      throw this.#fail(`could not start: ${messageOf(error)}`, error);
    });
    const offered = methodsIn(store);
    if (offered.length === 0)
      this.#fail(`gave ${describeValue(store)}; expected a store with methods such as get or campaign`);
    if (offered.includes('campaign') && !offered.includes('resign'))
      this.#fail('has campaign but no resign; expected both');
    if (this.#firstFailure) throw new Error(this.#firstFailure);
    this.#unchecked = store as Store;
    return wrapMethods(
      store,
      (call, method) =>
        (...args) =>
          this.#call(call, method, args),
    );
  }

  /** Its open calls reject, and nothing that it does from now on is a malfunction. */
  kill(): Promise<boolean> {
    this.#excused = true;
    const killed = this.instance.kill();
    this.#abandonWaits(new Error('the client crashed'));
    return killed;
  }

  /** It first waits for the calls that the run gave up on, to tell a slow one from one that hangs. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.#waits].flatMap(([wait, call]) => (call.mayHang() ? [wait] : [])));
    this.#closing = true;
    const closeMs = Math.min(longestCloseMs, this.#life.limits.hangMs);
    // A library may well hang or throw when it is closed under a campaign, and a campaign that waits is no malfunction.
    this.#excused = this.#waits.size > 0;
    const late = () => `did not finish close() within ${closeMs / 1000} s`;
    await this.#within(closeMs, (async () => this.#unchecked?.close?.())(), late).catch((error: unknown) =>
      // A client that a fault left without a connection may well complain, and no answer depends on it.
      this.#life.log(`close() failed: ${messageOf(error)}\n`),
    );
    await this.instance.close();
    this.#abandonWaits(new Error('the run is over'));
  }

  async #call(call: AnyCall, method: Method, args: unknown[]): Promise<unknown> {
    if (this.#firstFailure) throw new NotApplied('not sent, since the adapter has malfunctioned');
    const { sent, tallies } = this.#life;
    const tally = tallies[method];
    const sentBefore = sent?.();
    tally.calls++;
    const answer = await this.#answerTo(call, method, args).catch((error: unknown) => {
      const gaveUp = this.#excused || this.#closing || args.some((arg) => arg instanceof AbortSignal && arg.aborted);
      if (!gaveUp) {
        tally.errors++;
        tally.lastError = messageOf(error).slice(0, 200);
      }
      throw isNotApplied(error) ? new NotApplied(error.message) : error;
    });
    tally.answers++;
    const wrong = wrongAnswer(method, args, answer);
    if (wrong) throw this.#fail(wrong);
    if (sent && methodRules[method].confirmsWrite?.(answer)) {
      tally.writes++;
      if (sent() === sentBefore) tally.unsentWrites++;
    }
    return answer;
  }

  #answerTo(call: AnyCall, method: Method, args: unknown[]): Promise<unknown> {
    const { hangMs } = this.#life.limits;
    const { expected, ofElector } = methodRules[method];
    const given = method === 'watch' ? [args[0], this.#checkedListener(args)] : args;
    const late = () => `did not answer ${describeCall(method, args)} within ${hangMs / 1000} s; expected ${expected}`;
    // A campaign may wait for ever. So may any call of an elector that began during a fault, or in the recovery from one.
    const mayHang = () => !ofElector || (method !== 'campaign' && !this.#life.faultWithin(2 * hangMs));
    return this.#within(hangMs, (async () => call(...given))(), late, mayHang);
  }

  #checkedListener(args: unknown[]) {
    return (key: unknown, value: unknown): void => {
      if (typeof key === 'string' && isValue(value)) return void (args[1] as AnyCall)(key, value);
      const told = `told the listener of ${describeCall('watch', args)} of ${describeValue(key)} and ${describeValue(value)}`;
      this.#fail(`${told}; expected a key and a string, or null for a deletion`);
    };
  }

  /** Waits for `work`, but not past a malfunction. After `ms` it is one, as `late` describes, if the work `mayHang`. */
  #within(ms: number, work: Promise<unknown>, late: () => string, mayHang = () => true): Promise<unknown> {
    let abandon!: (error: Error) => void;
    let overdue = false;
    const wait = new Promise((resolve, reject) => {
      abandon = reject;
      work.then(resolve, reject);
    });
    const cancel = this.#life.after(ms, () => {
      if (mayHang()) this.#fail([late(), this.instance.clue?.()].filter(Boolean).join('; '));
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
  #fail(what: string, cause?: unknown): Error {
    const message = (this.#firstFailure ??= `the adapter ${what}`);
    if (this.#unchecked && !this.#excused) this.#life.malfunctioned({ message, leavesHistoryTrue: this.#closing });
    const error = new Error(message, { cause });
    this.#abandonWaits(error);
    return error;
  }
}
