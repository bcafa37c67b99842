// A run of episodes: learn the lock's requests, try each fault of clients at each of them, and then the faults of servers.
import { duration } from '../../checker/history/duration.ts';
import type { Mode } from '../../checker/guarantees/election/holders/coexist.ts';
import type { PlannedFault } from '../../nemesis/schedule.ts';
import { Enumerator, keysForAllPhases, learning, type Task, underServerFault } from './enumerate.ts';
import { usualPlaces } from './estimate.ts';
import { besideReader, inAllModes, inMode, modesOf, situationTasks } from './holders/tasks.ts';
import { Investigator } from './investigate.ts';
import type { Group } from './member.ts';
import { type Played, Player } from './player.ts';
import { type Backlog, Pool } from './pool.ts';
import { TaskQueue } from './queue.ts';
import { Repeater } from './repeat.ts';
import type { SearchSteps } from './script.ts';
import type { Setting } from './setting.ts';
import { Throttle } from './throttle.ts';

/** A kind of client in one mode. Each has requests of its own, so each is learned and tried by itself. */
interface Victim {
  victim: number;
  mode?: Mode;
}

const longRunMs = 30 * 60_000;
/** The long term must stay short enough to be repeated, and to end within the hour that its crash waits. */
const longestTerm = { leases: 100, ms: 50 * 60_000 };

export class EpisodeSearch implements Backlog {
  readonly #setting: Setting;
  readonly #steps: SearchSteps;
  readonly #player: Player;
  readonly #repeater: Repeater;
  readonly #investigator: Investigator;
  readonly #throttle: Throttle;
  readonly #pool: Pool;
  readonly #queue: TaskQueue;
  readonly #ofClients: string[];
  readonly #ofServers: PlannedFault[];
  /** A scenario's episodes, which take the place of all but the learning. */
  readonly #given: readonly Task[] | undefined;
  readonly #learning: ReturnType<typeof learning>;
  readonly #victims: Victim[];
  /** For each of the victims. */
  #enumerators: Enumerator[] = [];
  /** About how many leases the episodes will take, until they are known. */
  #guessedLeases = 0;
  /** The longest that it took to bring a client into a phase, in leases. */
  #opening = 0;
  /** For each pair of faults that the user named, whether one of its episodes has run. */
  readonly #pairs = new Map<string, boolean>();
  #counts = { planned: 0, played: 0, broken: 0 };

  constructor(setting: Setting, plan: SearchSteps | Task[]) {
    const { control, clock, healed } = setting.context;
    const [steps, given] = Array.isArray(plan) ? [{ second: [] }, plan] : [plan];
    const faults = given ? [] : control.faults;
    this.#setting = setting;
    this.#steps = steps;
    this.#given = given;
    this.#player = new Player(setting);
    this.#throttle = new Throttle(clock, () => !control.isBusy() && !this.#player.judge.isStalling);
    this.#repeater = new Repeater(this.#player, this.#throttle, healed);
    this.#investigator = new Investigator(this.#repeater, setting);
    this.#pool = new Pool(this, this.#throttle, setting);
    this.#ofServers = faults.filter(control.strikesServers);
    this.#ofClients = faults.filter((fault) => !control.strikesServers(fault)).map(({ fault }) => fault);
    this.#queue = new TaskQueue(() => (this.#deadline - clock.now()) / setting.leaseMs);
    this.#victims = control.kinds.flatMap((_, victim) => modesOf(setting.options).map((mode) => ({ victim, mode })));
    this.#learning = this.#victims.flatMap(({ victim, mode }) =>
      learning(victim).map((lesson) => ({ ...lesson, task: inMode(lesson.task, mode) })),
    );
  }

  /** Returns how many episodes were planned. */
  async run(): Promise<number> {
    const { control } = this.#setting.context;
    const guessed = this.#given
      ? []
      : this.#victims.flatMap((victim) => this.#tasksOf(victim, this.#enumerator(victim, usualPlaces)));
    this.#guessedLeases = guessed.reduce((sum, { leases }) => sum + leases, 0);
    this.#add(
      this.#learning.map(({ task }) => task),
      true,
    );
    if (control.programs?.oneLock) control.note(this.#aboutOneLock());
    control.progress("learning the lock's requests");
    if (!(await this.#pool.run())) return this.#counts.planned;
    if (this.#given) await this.#playGiven(this.#given);
    for (const fault of this.#ofServers) await this.#playOnServers(fault);
    for (const [name, ran] of this.#pairs)
      if (!ran) control.missed(`the episodes of ${name} did not run, since a fault never landed`);
    return this.#counts.planned;
  }

  leasesLeft(): number {
    return (
      this.#queue.leases +
      Math.min(
        this.#guessedLeases,
        4 * Math.max(0, this.#deadline / this.#setting.leaseMs) + 4 * this.#ofClients.length,
      )
    );
  }

  warmUp(group: Group): Promise<boolean> {
    return this.#throttle.among(group, Infinity, () => this.#repeater.warmUp(group));
  }

  async work(group: Group): Promise<void> {
    const { healed } = this.#setting.context;
    while (!healed.aborted && (await this.#queue.hasMore())) {
      await this.#throttle.enter(group);
      const task = healed.aborted ? undefined : this.#queue.take(this.#pool.groups.length > this.#victims.length);
      // It ends only after the others, so none of them may wait for it.
      if (task?.wholeRun) this.#throttle.leave(group);
      if (task) await this.#play(task, group).finally(() => this.#queue.done());
      this.#throttle.leave(group);
    }
  }

  async #play(task: Task, group: Group): Promise<void> {
    const { clock } = this.#setting.context;
    const termEndsAt = clock.now() + Math.min(longestTerm.leases * this.#setting.leaseMs, longestTerm.ms);
    const termMayEnd = (): boolean =>
      this.#fillsBudget
        ? clock.now() >= this.#deadline - this.#setting.leaseMs
        : this.#queue.isEmpty || clock.now() >= termEndsAt || this.#pool.groups.length <= this.#victims.length;
    const lesson = this.#learning.find((one) => one.task === task);
    const occasion = { purpose: lesson ? 'learn' : 'try', termMayEnd: task.wholeRun ? termMayEnd : undefined } as const;
    const played = await this.#repeater.settle(task, [group], occasion);
    this.#count(played);
    if (lesson) this.#learn(played[0], lesson);
    else this.#follow(played[0]);
    await this.#investigator.lookInto(played, [group], () => !this.#given && clock.now() < this.#deadline);
  }

  #aboutOneLock(): string {
    const ms = this.#guessedLeases * this.#setting.leaseMs + this.#serversMs;
    const isLong = ms > longRunMs && !this.#given && this.#steps.budgetMs === undefined;
    const length = isLong
      ? `. All of them take about ${Math.round(ms / 60_000)} minutes; --duration runs the most telling`
      : '';
    return `copies with different KEYs did not lead at the same time, so the episodes run one at a time${length}`;
  }

  /** With no fault of clients to try, a budget is spent on the long term. */
  get #fillsBudget(): boolean {
    return this.#ofClients.length === 0 && this.#deadline < Infinity;
  }

  /** When the episodes with faults of clients must be over. */
  get #deadline(): number {
    return (this.#steps.budgetMs ?? Infinity) - this.#serversMs;
  }

  get #serversMs(): number {
    const { context, leaseMs } = this.#setting;
    return this.#ofServers.reduce(
      (sum, { hold }) => sum + Number.parseFloat(hold) + context.timing.electionMs / 2 + 3 * leaseMs,
      0,
    );
  }

  #enumerator({ victim, mode }: Victim, guessedPlaces?: typeof usualPlaces): Enumerator {
    const { context, options, leaseMs } = this.#setting;
    const learned = this.#player.learnedOf({ victim, modes: mode && [mode] });
    const [places, renewalGap] = [guessedPlaces ?? learned.places(leaseMs), learned.gapIn('leading', leaseMs)];
    const { second } = this.#steps;
    return new Enumerator({
      chosen: this.#ofClients,
      second,
      victim,
      places,
      renewalGap,
      work: options['work-ms'] && options['work-ms'] / context.timing.ttlMs,
      opening: this.#opening,
      identity: options.identity ?? (context.control.programs && 'stable'),
    });
  }

  #tasksOf({ victim, mode }: Victim, enumerator: Enumerator): Task[] {
    const { options, context } = this.#setting;
    const { only } = this.#steps;
    const worksOn = options['work-ms'] === undefined;
    const asLongAsFits = (task: Task): Task => ({ ...task, scripts: [{ ...task.scripts[0], leases: 2 }], leases: 2.5 });
    const usual = enumerator.tasks().map((task) => (task.wholeRun && this.#fillsBudget ? asLongAsFits(task) : task));
    const further =
      mode === 'read' ? usual.flatMap(besideReader) : situationTasks(options, context.clients.length, victim);
    return [...usual.map((task) => inMode(task, mode)), ...further].filter(
      ({ nemesis, place, wholeRun }) =>
        (only?.includes(`${nemesis}/${place!.phase}`) ?? true) && (worksOn || !wholeRun),
    );
  }

  #add(tasks: readonly Task[], required = false): void {
    const { random } = this.#setting.context.control;
    this.#counts.planned += tasks.length;
    this.#queue.add(
      tasks.map((task) => Object.assign(task, { rank: task.rank + random() })),
      required,
    );
  }

  #learn({ episode: { traffic }, task }: Played, lesson: ReturnType<typeof learning>[number]): void {
    const { leaseMs } = this.#setting;
    this.#player.learnedOf(task.scripts[0]).add(traffic.stays, lesson.teaches);
    const [first, second] = traffic.stays;
    if (first?.phase === 'campaigning' && second)
      this.#opening = Math.max(this.#opening, (2 * (second.beganAt - first.beganAt)) / leaseMs);
    this.#learning.splice(this.#learning.indexOf(lesson), 1);
    if (this.#learning.length > 0 || this.#given) return;

    this.#enumerators = this.#victims.map((victim) => this.#enumerator(victim));
    const tasks = this.#victims
      .flatMap((victim, at) => this.#tasksOf(victim, this.#enumerators[at]))
      .sort((a, b) => a.rank - b.rank);
    const firsts = this.#ofClients.flatMap((name) => tasks.find(({ nemesis }) => nemesis === name) ?? []);
    firsts.push(...tasks.filter(({ scripts }) => scripts[0].situation));
    this.#add(firsts, true);
    this.#add(tasks.filter((one) => !firsts.includes(one)));
    this.#guessedLeases = 0;
    this.#showProgress();
  }

  #follow({ task, episode: { traffic, struckAt }, outcome }: Played): void {
    if (!task.followed || struckAt === undefined || outcome !== 'passed') return;
    const [script] = task.scripts;
    const requests = this.#player.learnedOf(script).newAmong(traffic.requests, struckAt);
    const at = this.#victims.findIndex(({ victim, mode }) => victim === script.victim && mode === script.modes?.[0]);
    this.#add(this.#enumerators[at].following(task, requests));
  }

  async #playGiven(tasks: readonly Task[]): Promise<void> {
    await this.#pool.growTo(tasks[0].scripts.length);
    await this.#investigator.refresh(this.#pool.groups.slice(0, tasks[0].scripts.length));
    for (const task of tasks) await this.#playAlone(task, false);
  }

  async #playOnServers(fault: PlannedFault): Promise<void> {
    const task = underServerFault(
      fault,
      Math.min(this.#pool.groups.length, Math.max(keysForAllPhases, this.#throttle.limit)),
      this.#setting.context.clients.length,
    );
    await this.#pool.growTo(task.scripts.length);
    await this.#playAlone(inAllModes(task, modesOf(this.#setting.options)), true);
  }

  /** Plays a task's scripts with nothing else beside them, as many at a time as there are groups. */
  async #playAlone(task: Task, looksInto: boolean): Promise<void> {
    const { control, clock, healed } = this.#setting.context;
    const { groups } = this.#pool;
    this.#counts.planned += task.scripts.length;
    for (let first = 0; first < task.scripts.length && !healed.aborted; first += groups.length) {
      const scripts = task.scripts.slice(first, first + groups.length);
      const used = groups.slice(0, scripts.length);
      control.progress(`${this.#tally}; now ${task.faults.map(({ fault }) => fault).join(', ') || 'no fault'}`);
      const played = await this.#repeater.settle({ ...task, scripts }, used, { purpose: 'try' });
      this.#count(played);
      if (this.#given && played.some(({ outcome }) => outcome === 'missed'))
        control.missed(`the episode of ${task.nemesis} did not run, since a fault never landed`);
      await this.#investigator.lookInto(
        played,
        used,
        () => looksInto && clock.now() < (this.#steps.budgetMs ?? Infinity),
      );
    }
  }

  #count(played: readonly Played[]): void {
    for (const { task, outcome } of this.#given ? [] : played) {
      if (task.nemesis.includes('+'))
        this.#pairs.set(task.nemesis, this.#pairs.get(task.nemesis) || outcome !== 'missed');
    }
    this.#counts.played += played.length;
    this.#counts.broken += played.filter(({ outcome }) => outcome === 'broken').length;
    if (this.#learning.length === 0) this.#showProgress();
  }

  get #tally(): string {
    const { planned, played, broken } = this.#counts;
    return `${played} of ${planned} episodes${broken > 0 ? `, ${broken} broken` : ''}`;
  }

  #showProgress(): void {
    const { context, leaseMs } = this.#setting;
    const atOnce = Math.min(this.#pool.groups.length, this.#throttle.limit);
    const ofClientsMs = Math.min(
      (this.#queue.leases / atOnce + 3) * leaseMs,
      Math.max(0, this.#deadline - context.clock.now()),
    );
    const leftMs = Math.ceil((ofClientsMs + this.#serversMs + leaseMs) / 1000) * 1000;
    context.control.progress(`${this.#tally}, ${atOnce} at a time; about ${duration(1e6 * leftMs)} left`);
  }
}
