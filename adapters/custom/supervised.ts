import { type AdapterContext, NotApplied, type Store } from '../contract.ts';
import { answers, isValue, type Method, methods } from './answers.ts';
import type { Instance, Launcher, Limits } from './instance.ts';
import { boundedLog } from './log.ts';
import { messageOf, spell, spellCall } from './wording.ts';

/** The adapter broke its side of the contract, which says nothing about the store. */
export interface Malfunction {
  message: string;
  /** Whether a violation in the history still counts, as it does if only `close` hung. */
  leavesHistoryTrue: boolean;
}

/** How the calls of one method have ended. */
export interface Tally {
  answers: number;
  errors: number;
  lastError?: string;
}

type Untrusted = Record<string, ((...args: unknown[]) => unknown) | undefined>;

const longestCloseMs = 5000;

/** One client of a user's adapter, held to the contract: it answers in time and with the right type, or it is blamed. */
export class Supervised {
  readonly tallies = new Map(methods.map((method): [string, Tally] => [method, { answers: 0, errors: 0 }]));
  readonly #instance: Instance;
  readonly #limits: Limits;
  readonly #log: (text: string) => void;
  readonly #malfunction = new AbortController();
  /** Rejects each wait that is still going on. */
  readonly #waits = new Map<Promise<unknown>, (error: Error) => void>();
  #untrusted: Untrusted = {};
  #closing = false;

  constructor(launch: Launcher, context: AdapterContext, limits: Limits, log: (text: string) => void) {
    this.#limits = limits;
    this.#log = boundedLog(log);
    this.#instance = launch(context, { log: this.#log, malfunction: (what) => this.#blame(what) }, limits);
  }

  /** Aborts at the first malfunction, with a `Malfunction` as its reason. */
  get malfunction(): AbortSignal {
    return this.#malfunction.signal;
  }

  get pause(): Instance['pause'] {
    return this.#instance.pause;
  }

  /** Throws, with a message for the user, if the adapter does not start. */
  async start(interrupted: AbortSignal): Promise<Store> {
    const { startupMs } = this.#limits;
    const giveUp = (): void => void this.#blame('was interrupted while it started');
    interrupted.addEventListener('abort', giveUp);
    try {
      const late = () => `did not start within ${startupMs / 1000} s, which --set startup-ms=N changes`;
      const store = await this.#within(startupMs, this.#instance.store, late);
      const offered = methods.filter((method) => typeof (store as Untrusted | undefined)?.[method] === 'function');
      if (offered.length === 0) throw this.#blame(`gave ${spell(store)}; expected a store with methods such as get`);
      this.#untrusted = store as Untrusted;
      return Object.fromEntries(offered.map((method) => [method, (...args: unknown[]) => this.#call(method, args)]));
    } catch (cause) {
      const { message } = this.#blame(`could not start: ${messageOf(cause)}`);
      await this.#instance.dispose();
      throw new Error(message, { cause });
    } finally {
      interrupted.removeEventListener('abort', giveUp);
    }
  }

  /** Never rejects. It first waits for the calls that the run gave up on, to tell a slow one from one that hangs. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#waits.keys());
    this.#closing = true;
    const closeMs = Math.min(longestCloseMs, this.#limits.hangMs);
    const late = () => `did not finish close() within ${closeMs / 1000} s`;
    await this.#within(closeMs, (async () => this.#untrusted.close?.())(), late).catch((error: unknown) =>
      // A client that a fault left without a connection may well complain, and no answer depends on it.
      this.#log(`close() failed: ${messageOf(error)}\n`),
    );
    await this.#instance.dispose();
  }

  async #call(method: Method, args: unknown[]): Promise<unknown> {
    if (this.malfunction.aborted) throw new NotApplied('not sent, since the adapter has malfunctioned');
    const { hangMs } = this.#limits;
    const { expected } = answers[method];
    const tally = this.tallies.get(method)!;
    const given = method === 'watch' ? [args[0], this.#checkedListener(args)] : args;
    const late = () => `did not answer ${spellCall(method, args)} within ${hangMs / 1000} s; expected ${expected}`;
    const answer = await this.#within(hangMs, (async () => this.#untrusted[method]?.(...given))(), late).catch(
      (error: unknown) => {
        tally.errors++;
        tally.lastError = messageOf(error).slice(0, 200);
        // The adapter's class may come from another copy of this package.
        throw error instanceof Error && error.name === 'NotApplied' ? new NotApplied(error.message) : error;
      },
    );
    tally.answers++;
    if (answers[method].fits(answer)) return answer;
    throw this.#blame(`answered ${spellCall(method, args)} with ${spell(answer)}; expected ${expected}`);
  }

  #checkedListener(args: unknown[]) {
    return (key: unknown, value: unknown): void => {
      if (typeof key === 'string' && isValue(value)) return (args[1] as (...change: unknown[]) => void)(key, value);
      const told = `told the listener of ${spellCall('watch', args)} of ${spell(key)} and ${spell(value)}`;
      this.#blame(`${told}; expected a key and a string, or null for a deletion`);
    };
  }

  /** Waits for `work`, but neither past `ms` nor past a malfunction. */
  #within(ms: number, work: Promise<unknown>, late: () => string): Promise<unknown> {
    let abandon!: (error: Error) => void;
    const wait = new Promise((resolve, reject) => {
      abandon = reject;
      work.then(resolve, reject);
    });
    const timer = setTimeout(() => this.#blame([late(), this.#instance.clue?.()].filter(Boolean).join('; ')), ms);
    this.#waits.set(wait, abandon);
    return wait.finally(() => {
      clearTimeout(timer);
      this.#waits.delete(wait);
    });
  }

  /** Only the first malfunction counts, since the others follow from it. */
  #blame(what: string): Error {
    if (!this.malfunction.aborted) {
      this.#malfunction.abort({
        message: `the adapter ${what}`,
        leavesHistoryTrue: this.#closing,
      } satisfies Malfunction);
    }
    const error = new Error((this.malfunction.reason as Malfunction).message);
    for (const abandon of this.#waits.values()) abandon(error);
    return error;
  }
}
