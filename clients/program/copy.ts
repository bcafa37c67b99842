import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending } from '../../adapters/processes/tree.ts';
import type { Heal } from '../../nemesis/cluster.ts';
import type { Life } from '../checked.ts';
import { describeValue, messageOf } from '../describe.ts';
import { Pause } from '../pause.ts';
import { Delays, shortestStallMs } from '../process/delays.ts';
import type { PatternName } from './file.ts';
import { latenessOf } from './lateness.ts';
import { readOutput, Tail } from './output.ts';
import type { Program } from './program.ts';
import type { Question } from './question.ts';
import type { Job, JobOptions, Site, Variables } from './site.ts';

/** What a copy needs of its client. */
export interface CopySetting {
  program: Program;
  site: Site;
  life: Life;
  ttlMs: number;
  note(this: void, text: string): void;
  /** Runs what must come before a start, with `run`, and returns the variables of the start. */
  ready(this: void, run: (field: 'setup' | 'prepare', variables: Variables) => Promise<void>): Promise<Variables>;
}

/** The wait before a restart doubles from `first` while a copy exits without having won. */
const restart = { firstMs: 100, mostMs: 1000 };
/** A command that exits with 0 before its first win, or this soon after it, has only put the program in the background. */
const detachesWithinMs = 1000;
const lookEveryMs = 20;
/** A program that works without rest must not fill the history. */
const workEventsPerTtl = 100;

/** One copy of a program, on one key. It is started again whenever it exits, until it is stopped or killed. */
export class Copy {
  readonly key: string;
  readonly tail = new Tail();
  /** Resolves once it is stopped and all of it is gone. */
  readonly gone: Promise<void>;
  /** Counts the `lost` lines and exits, so that no loss is missed between two looks. */
  losses = 0;
  readonly #setting: CopySetting;
  readonly #stopped = new AbortController();
  readonly #paused = new Pause();
  readonly #delays = new Delays();
  readonly #changes = new EventEmitter();
  #job: Job | undefined;
  #question: Question | undefined;
  /** Whether `start` runs now. */
  #started = false;
  #startedAt = 0;
  /** Since when it has been starting, perhaps in several tries, without a message to the store. */
  #startingSince: number | undefined;
  /** When the present process first won, and when it last printed that it leads, unless it has lost since. */
  #firstWonAt: number | undefined;
  #claimedAt: number | undefined;
  #workedAt = -Infinity;
  #clockOffsetMs: number;
  #clockMoved = false;
  #killed = false;

  constructor(key: string, setting: CopySetting, clockOffsetMs: number) {
    this.key = key;
    this.#setting = setting;
    this.#clockOffsetMs = clockOffsetMs;
    this.gone = this.#keepRunning();
  }

  get stopped(): boolean {
    return this.#stopped.signal.aborted;
  }

  /** Whether its last line about the lead says that it has it. */
  get claims(): boolean {
    return this.#claimedAt !== undefined && !this.stopped;
  }

  get isStarting(): boolean {
    return (
      !this.stopped && performance.now() - (this.#startingSince ?? -Infinity) < this.#setting.life.limits.startupMs
    );
  }

  /** The judge allows for the time that a copy takes to start, however long it waits for a processor then. */
  reportStall(): void {
    const ms = this.#delays.add(this.#job?.starvedMs?.() ?? 0, performance.now());
    if (ms !== undefined && this.#startingSince === undefined) this.#setting.life.stalled?.(ms);
  }

  /** What its lines and its `leads` command say now. */
  async leads(): Promise<boolean> {
    const { program, ttlMs } = this.#setting;
    const { won, leads } = program.file;
    if (!this.#started || this.stopped) return false;
    if (!program.hasTerms) return performance.now() - (this.#claimedAt ?? -Infinity) < ttlMs;
    if (won !== undefined && this.#claimedAt === undefined) return false;
    if (leads === undefined) return true;
    const losses = this.losses;
    const code = await this.#question?.ask();
    if (code === 126 || code === 127) this.#fail(`leads could not be run: the shell's exit code was ${code}`);
    return code === 0 && losses === this.losses;
  }

  /** Waits until it leads. Returns `false` if it is stopped first. */
  async wins(): Promise<boolean> {
    const { program, life, ttlMs } = this.#setting;
    const { signal } = this.#stopped;
    while (!signal.aborted) {
      const waiting = new AbortController();
      const changed = once(this.#changes, 'change', { signal: waiting.signal }).catch(() => {});
      const leads = await this.leads();
      const askAgainMs = program.file.leads === undefined ? ttlMs : Math.min(Math.max(ttlMs / 40, 50), 250);
      if (!leads)
        await Promise.race([changed, sleep(askAgainMs, undefined, { signal: waiting.signal }).catch(() => {})]);
      waiting.abort();
      if (!leads || signal.aborted) continue;
      this.#firstWonAt ??= performance.now();
      program.won(this.key, this);
      if (life.sent?.() !== 0) return true;
      this.#fail(
        `a copy won before it had sent anything to $ENDPOINT, so the store was not tested; ${this.tail.quoted}`,
      );
    }
    return false;
  }

  /** Sends SIGTERM, and SIGKILL once it has run for another TTL. */
  stop(): Promise<void> {
    if (this.stopped) return this.gone;
    this.#end();
    this.#job?.terminate();
    const { program, ttlMs, note } = this.#setting;
    let leftMs = ttlMs;
    const timer = setInterval(() => {
      if (this.#paused.active || (leftMs -= lookEveryMs) > 0) return;
      if (program.isNews('SIGKILL'))
        note(`a copy of ${program.path} still ran one TTL after SIGTERM, so it got SIGKILL`);
      void this.kill();
    }, lookEveryMs);
    return this.gone.finally(() => clearInterval(timer));
  }

  /** Returns whether it was running, and all of it was seen gone. */
  async kill(): Promise<boolean> {
    this.#killed = true;
    this.#end();
    const killed = await this.#job?.kill();
    await this.gone;
    return killed ?? false;
  }

  pause(): Heal {
    const [resume, release] = [this.#job?.pause(), this.#paused.begin()];
    return async () => {
      const landed = await resume?.();
      release();
      return landed ?? false;
    };
  }

  setClockOffset(offsetMs: number): void {
    this.#clockOffsetMs = offsetMs;
    this.#clockMoved ||= offsetMs !== 0;
    this.#job?.setClockOffset?.(offsetMs);
  }

  readClock(): boolean {
    return this.#job?.readClock?.() ?? false;
  }

  #end(): void {
    if (this.#job) this.#setting.life.report({ f: 'copy', key: this.key, value: { state: 'signalled' } });
    this.#stopped.abort();
    this.#changes.emit('change');
  }

  #fail(problem: string): void {
    const { program, life } = this.#setting;
    if (!this.#killed) life.malfunctioned({ message: `${program.path}: ${problem}`, leavesHistoryTrue: false });
    void this.kill();
  }

  #report(state: 'starting' | 'running' | 'exited', how?: string): void {
    const { program, life } = this.#setting;
    if (state !== 'exited')
      this.#startingSince = state === 'running' ? undefined : (this.#startingSince ?? performance.now());
    const value = { state, ...(how && { how }), ...(!program.hasTerms && { terms: false as const }) };
    life.report({ f: 'copy', key: this.key, value });
  }

  async #keepRunning(): Promise<void> {
    const { life, ready } = this.#setting;
    for (let waitMs = restart.firstMs; !this.stopped; waitMs = Math.min(2 * waitMs, restart.mostMs)) {
      this.#report('starting');
      const began = performance.now();
      try {
        await this.#runProgram(await ready((field, variables) => this.#runToSuccess(field, variables)));
        if (this.#firstWonAt !== undefined) waitMs = restart.firstMs;
      } catch (error) {
        // A command that needs the store may fail because a fault keeps it away.
        if (!this.stopped && !life.faultWithin(performance.now() - began)) this.#fail((error as Error).message);
      }
      await sleep(waitMs, undefined, { signal: this.#stopped.signal }).catch(() => {});
    }
  }

  async #runToSuccess(field: 'setup' | 'prepare', variables: Variables): Promise<void> {
    const { program, life } = this.#setting;
    const { startupMs } = life.limits;
    let late: string | undefined;
    const timer = setTimeout(() => {
      late = `did not end within ${startupMs / 1000} s, which --set startup-ms=N changes`;
      void this.#job?.kill();
    }, startupMs);
    const ending = await this.#run(program.file[field]!, variables).finally(() => clearTimeout(timer));
    if (!ending.succeeded) throw new Error(`${field} ${late ?? ending.how}; ${this.tail.quoted}`);
  }

  async #runProgram(variables: Variables): Promise<void> {
    const { program, site, life, note } = this.#setting;
    const { start, leads } = program.file;
    const sentBefore = life.sent?.();
    let looking: NodeJS.Timeout | undefined;
    let hasSent = false;
    const look = (): void => {
      if (!hasSent && (sentBefore === undefined || sentBefore !== life.sent?.())) {
        hasSent = true;
        this.#report('running');
      }
      this.reportStall();
    };
    this.#firstWonAt = undefined;
    const options = {
      movableClock: life.movableClock,
      mayHaveDetached: () => performance.now() - (this.#firstWonAt ?? Infinity) < detachesWithinMs,
    };
    const { how } = await this.#run(start, variables, options, {
      started: async (job) => {
        [this.#started, this.#startedAt, this.#clockMoved] = [true, Date.now(), false];
        this.setClockOffset(this.#clockOffsetMs);
        looking = setInterval(look, shortestStallMs);
        if (leads !== undefined) this.#question = await site.question(leads, variables, job);
      },
      lines: (lines) => {
        look();
        this.#read(lines);
      },
      ended: async () => {
        if (this.#firstWonAt !== undefined && !this.stopped) program.expected('lost', this.tail);
        clearInterval(looking);
        look();
        this.#started = false;
        this.#lose();
        await this.#question?.close();
        this.#question = undefined;
      },
    });
    if (this.#killed) return;
    this.#report('exited', how);
    for (const problem of program.unmatched(['lost'])) if (program.isNews('lost')) note(`so far ${problem}`);
  }

  /** Runs one command to its end, and reads all that it prints. */
  async #run(
    command: string,
    variables: Variables,
    options?: JobOptions,
    hooks?: { started(job: Job): Promise<void>; lines(lines: string[]): void; ended(): Promise<void> },
  ): Promise<Ending> {
    const { program, site, life, note } = this.#setting;
    if (this.#paused.active) await Promise.race([this.#paused.ended(), once(this.#stopped.signal, 'abort')]);
    if (this.stopped) throw new Error('it was stopped');
    const job = (this.#job = await site.start(command, variables, options));
    const started = hooks?.started(job);
    const read = readOutput(job.output, {
      lines: (lines) => {
        this.tail.add(lines);
        life.log(`${lines.join('\n')}\n`);
        hooks?.lines(lines);
      },
      heldUp(ms) {
        if (program.isNews('flood')) note(`${program.path} prints faster than it can be read, so it is made to wait`);
        life.stalled?.(ms);
      },
    });
    try {
      if (this.stopped) await job.kill();
      return (await Promise.all([job.ended, started]))[0];
    } finally {
      this.#job = undefined;
      await Promise.all([hooks?.ended(), job.kill(), read]);
    }
  }

  #read(lines: string[]): void {
    const { program, life, ttlMs } = this.#setting;
    if (this.#killed) return;
    let matches: { at: number; name: PatternName }[];
    try {
      matches = program.reader.match(lines);
    } catch (error) {
      return this.#fail(messageOf(error));
    }
    const lostAt = new Set(matches.filter(({ name }) => name === 'lost').map(({ at }) => at));
    const both = matches.find(({ at, name }) => name === 'won' && lostAt.has(at));
    if (both) return this.#fail(`won and lost both match the line ${describeValue(lines[both.at])}`);

    const latenessAt = (at: number): number =>
      this.#clockMoved ? 0 : Math.floor(latenessOf(lines[at], program.reader, this.#startedAt, Date.now()));
    // The first of them has waited longest.
    const lateMs = matches.length > 0 ? latenessAt(matches[0].at) : 0;
    if (lateMs > Math.max(100, ttlMs / 10)) life.report({ f: 'late', key: this.key, value: { ms: lateMs } });
    // Lines that arrive together have one time, so one event stands for all their work.
    const work = matches.findLast(({ name }) => name === 'work');
    if (work && performance.now() - this.#workedAt >= ttlMs / workEventsPerTtl) {
      this.#workedAt = performance.now();
      const ms = work.at === matches[0].at ? lateMs : latenessAt(work.at);
      // A win among these lines must be on record first, or its work would seem to come before it.
      setImmediate(life.report, { f: 'work', key: this.key, value: { text: lines[work.at], ...(ms > 0 && { ms }) } });
    }
    for (const { name } of matches) {
      program.matched(name);
      if (name === 'lost') this.#lose();
      else if (this.#started && (name === 'won' || !program.hasTerms)) this.#claimedAt = performance.now();
    }
    if (matches.length > 0) this.#changes.emit('change');
  }

  #lose(): void {
    this.losses++;
    this.#claimedAt = undefined;
  }
}
