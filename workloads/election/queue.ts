import type { Task } from './enumerate.ts';

/** The tasks that wait for a group, the most telling first. A task that is being played may yet add more. */
export class TaskQueue {
  readonly #leasesLeft: () => number;
  #tasks: Task[] = [];
  readonly #required = new Set<Task>();
  #playing = 0;
  #idle: (() => void)[] = [];

  /** `leasesLeft` says how much of the budget is left. */
  constructor(leasesLeft: () => number) {
    this.#leasesLeft = leasesLeft;
  }

  /** About how long those would take that the budget still allows. */
  get leases(): number {
    return this.#affordable().reduce((sum, { leases }) => sum + leases, 0);
  }

  get isEmpty(): boolean {
    return this.#affordable().length === 0;
  }

  /** Those that are `required` run first, whatever the budget. */
  add(tasks: readonly Task[], required: boolean): void {
    for (const task of required ? tasks : []) this.#required.add(task);
    const rankOf = (task: Task): number => task.rank - (this.#required.has(task) ? 1000 : 0);
    this.#tasks = [...this.#tasks, ...tasks].sort((a, b) => rankOf(a) - rankOf(b));
    this.#wake();
  }

  /** Waits until there is a task. Returns `false` once there will be none. */
  async hasMore(): Promise<boolean> {
    while (this.isEmpty && this.#playing > 0) await new Promise<void>((resolve) => this.#idle.push(resolve));
    return !this.isEmpty;
  }

  /** Call `done` after playing it. A term that lasts for the whole run waits for the others, unless they `haveOtherGroups`. */
  take(haveOtherGroups: boolean): Task | undefined {
    const tasks = this.#affordable();
    const task = tasks.find(({ wholeRun }) => !wholeRun || haveOtherGroups) ?? tasks.at(0);
    if (!task) return undefined;
    this.#tasks.splice(this.#tasks.indexOf(task), 1);
    this.#playing++;
    return task;
  }

  done(): void {
    this.#playing--;
    this.#wake();
  }

  #affordable(): Task[] {
    const left = this.#leasesLeft();
    return this.#tasks.filter((task) => task.leases <= left || this.#required.has(task));
  }

  #wake(): void {
    for (const wake of this.#idle.splice(0)) wake();
  }
}
