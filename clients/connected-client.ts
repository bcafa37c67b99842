import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { withLeases } from '../adapters/cas-leases.ts';
import type { AdapterContext, Store } from '../adapters/contract.ts';
import { prefixed } from '../adapters/prefixed.ts';
import { type ClientConnection, noLink, type RunContext, type Testbed } from '../cluster/testbed.ts';
import type { Clock } from '../nemesis/clock.ts';
import type { Heal, Link } from '../nemesis/cluster.ts';
import type { Malfunction } from './checked.ts';
import { messageOf } from './describe.ts';
import type { ClientUse, Driver, Starter } from './driver.ts';
import type { FaultTimes } from './fault-times.ts';
import type { Instance } from './instance.ts';
import type { KeyPrefix } from './key-prefix.ts';
import { boundedLog } from './log.ts';
import { Pause } from './pause.ts';
import { ProcessServices } from './process-services.ts';
import type { ProgramEvent } from './program/program.ts';
import { emptyTallies } from './tallies.ts';

/** What the clients of one run have in common. */
export interface ClientSetting {
  testbed: Pick<Testbed, 'adapterOptions' | 'wallTime'>;
  context: RunContext;
  use: ClientUse;
  /** It runs at the pace of the run's clock, but may have started earlier. */
  clock: Clock;
  prefix: KeyPrefix;
  faults: FaultTimes;
  seed: number;
  timing?: { ttlMs: number };
  /** How many clients compete with each other. */
  count: number;
  /** Whether a fault of the run will move a client's wall clock. */
  movableClock: boolean;
  /** Whether the stalls of a client's process are recorded. */
  recordsStalls: boolean;
}

const betweenRestartsMs = 200;

function randomOf(seed: number, id: number): () => number {
  const generator = xoroshiro128plus(~seed);
  let jumps = id + 1;
  return () => {
    for (; jumps > 0; jumps--) generator.jump();
    return uniformFloat64(generator);
  };
}

/** One client of a run, on its link. It starts one instance after another, and does to the current one what a fault asks. */
export class ConnectedClient {
  readonly id: number;
  readonly driver: Driver;
  readonly link: Link;
  /** How many messages its link has carried to the store. Absent where it finds its own store. */
  readonly sent: (() => number) | undefined;
  /** What it does in this process waits here during a pause. */
  readonly held = new Pause();
  readonly tallies = emptyTallies();
  /** The methods of the instance that started last, with their keys under the run's prefix. */
  store: Store = {};
  /** Is told what a program's copy does besides winning and losing. */
  onProgramEvent: ((event: ProgramEvent) => void) | undefined;
  /** Is told that its process stalled at some time in the last `ms`. */
  onStall: ((ms: number) => void) | undefined;
  /** Is told what it prints. */
  onPrinted: ((text: string) => void) | undefined;
  readonly #connection: ClientConnection;
  readonly #setting: ClientSetting;
  readonly #log: (text: string) => void;
  readonly #random: () => number;
  readonly #malfunction = new AbortController();
  readonly #dying: Promise<boolean>[] = [];
  #starter: Starter | undefined;
  #current: { instance: Instance; services: ProcessServices } | undefined;
  #clockOffsetMs = 0;

  constructor(id: number, driver: Driver, connection: ClientConnection, setting: ClientSetting) {
    const { link } = connection;
    this.id = id;
    this.driver = driver;
    this.link = link;
    this.sent = link === noLink ? undefined : () => link.sent();
    this.#connection = connection;
    this.#setting = setting;
    this.#log = boundedLog((text) => {
      setting.context.log(`c${id}-adapter`, text);
      this.onPrinted?.(text);
    });
    this.#random = randomOf(setting.seed, id);
  }

  /** Aborts at the first malfunction of any of its instances, with a `Malfunction` as its reason. */
  get malfunction(): AbortSignal {
    return this.#malfunction.signal;
  }

  async prepare(): Promise<void> {
    const [id, run] = [this.id, this.#setting];
    const {
      use,
      count,
      context: { interrupted },
    } = run;
    const peers = Array.from({ length: count }, (_, at) => id - (id % count) + at).filter((other) => other !== id);
    this.#starter = await this.driver.prepare({
      id,
      peers,
      run,
      use,
      connection: this.#connection,
      log: this.#log,
      interrupted,
    });
  }

  /** Throws, with a message for the user, if its code does not start. */
  async start(signal: AbortSignal): Promise<Store> {
    const { instance, services } = (this.#current = this.#launch());
    const giveUp = (): void => void this.kill();
    signal.addEventListener('abort', giveUp);
    try {
      const { prefix } = this.#setting;
      const { campaign, ...others } = prefixed(await instance.store, prefix.store, prefix.elector);
      if (this.#clockOffsetMs !== 0) instance.setClockOffset?.(this.#clockOffsetMs);
      const cancellable: Store['campaign'] =
        campaign &&
        ((key, owner, ttlMs, cancelled, ...hold) => campaign(key, owner, ttlMs, services.signalOn(cancelled), ...hold));
      return (this.store = { ...others, campaign: cancellable });
    } catch (error) {
      void this.kill();
      if (signal.aborted) throw new Error('the adapter was interrupted while it started');
      const advice = await this.#connection.host?.advice();
      throw advice ? new Error(`${messageOf(error)}; ${advice}`, { cause: error }) : error;
    } finally {
      signal.removeEventListener('abort', giveUp);
    }
  }

  /** Returns its methods, after a restart if it was killed. Returns nothing if `signal` aborts first or it will not start. */
  async running(signal: AbortSignal): Promise<Store | undefined> {
    if (this.#current) return this.store;
    const { clock } = this.#setting;
    const { startupMs, hangMs } = this.driver.spec.limits;
    // A restart may fail because another fault keeps it from its store.
    const deadline = clock.now() + Math.max(startupMs, 2 * hangMs);
    while (!signal.aborted && !this.malfunction.aborted) {
      try {
        return await this.start(signal);
      } catch (error) {
        if (signal.aborted) break;
        if (clock.now() < deadline) await clock.sleep(betweenRestartsMs, signal);
        else this.#malfunction.abort({ message: messageOf(error), leavesHistoryTrue: false } satisfies Malfunction);
      }
    }
    return undefined;
  }

  /** Returns whether it was running, and all of it was seen gone. */
  async kill(): Promise<boolean> {
    const current = this.#current;
    this.#current = undefined;
    if (!current) return false;
    const gone = current.instance.kill();
    this.#dying.push(gone);
    current.services.kill();
    return gone;
  }

  /** It has landed if its instance was stopped or, where only calls can be held back, if there were any. */
  pause(): Heal {
    const instance = this.#current?.instance;
    const resume = instance?.pause?.();
    const release = this.held.begin();
    return async () => {
      const stopped = await resume?.();
      const heldAny = release();
      return stopped ?? (heldAny && instance !== undefined);
    };
  }

  jumpClock(byMs: number): Heal {
    this.#setClockOffset(byMs);
    return async () => {
      const instance = this.#current?.instance;
      const landed = instance?.setClockOffset !== undefined && (instance.readClock?.() ?? true);
      this.#setClockOffset(0);
      return landed;
    };
  }

  reportStall(): void {
    this.#current?.instance.reportStall?.();
  }

  get isStarting(): boolean {
    return this.#current?.instance.isStarting?.() ?? false;
  }

  /** Stops what a program's copy would go on doing after its last call. */
  async leave(): Promise<void> {
    await this.#current?.instance.leave?.();
  }

  /** An error about a program's copy, with what it could not reach and the end of its output. */
  async errorAbout(problem: string): Promise<Error> {
    const details = this.#current?.instance.lastLines?.() ?? [];
    const output = details.length > 0 ? 'its output ended with' : 'it printed nothing';
    const parts = [problem, await this.#connection.host?.advice(), output];
    return Object.assign(new Error(parts.filter(Boolean).join('; ')), { details });
  }

  async close(): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    await Promise.all([current?.instance.close(), ...this.#dying]);
    current?.services.kill();
    await this.#starter?.close?.();
    await this.#connection.close();
  }

  #setClockOffset(offsetMs: number): void {
    this.#clockOffsetMs = offsetMs;
    this.#current?.instance.setClockOffset?.(offsetMs);
  }

  #launch() {
    const { testbed, clock, faults, movableClock, recordsStalls } = this.#setting;
    const wallTime = () => (testbed.wallTime ?? Date.now)() + this.#clockOffsetMs;
    const services = new ProcessServices(clock, wallTime, this.held);
    const life = {
      context: this.#contextOn(services),
      limits: this.driver.spec.limits,
      ttlMs: this.#setting.timing?.ttlMs,
      movableClock,
      random: this.#random,
      log: this.#log,
      stalled: recordsStalls ? (ms: number) => this.onStall?.(ms) : undefined,
      after: clock.after,
      tallies: this.tallies,
      report: (event: ProgramEvent) =>
        this.onProgramEvent?.({ ...event, key: event.key.slice(this.#setting.prefix.elector.length) }),
      sent: this.sent,
      faultWithin: (ms: number) => faults.within(ms),
      malfunctioned: (malfunction: Malfunction) => this.#malfunction.abort(malfunction),
    };
    return { instance: this.#starter!(life), services };
  }

  #contextOn(services: ProcessServices): AdapterContext {
    const { testbed, clock, prefix } = this.#setting;
    const { store, addresses } = this.#connection;
    const ours = store.get && withLeases(services.storeOn(prefixed(store, prefix.store)), () => clock.now());
    return {
      endpoints: addresses?.endpoints ?? [],
      routes: addresses?.routes ?? {},
      options: { ...testbed.adapterOptions, ...this.driver.spec.settings },
      clock: services.clock,
      store: ours as AdapterContext['store'],
    };
  }
}
