import { setMaxListeners } from 'node:events';
import { type Holder, mayCoexist } from '../../checker/guarantees/election/holders/coexist.ts';
import { Candidate } from './candidate.ts';
import type { Group } from './member.ts';
import type { Setting } from './setting.ts';
import { Traffic } from './traffic.ts';

/** One group's campaigns for one key, from the first until `end`. */
export class Election {
  readonly key: string;
  readonly setting: Setting;
  readonly candidates: readonly Candidate[];
  readonly #over = new AbortController();
  readonly #listeners = new Set<() => void>();
  readonly #watched = new Map<Candidate, Traffic>();
  readonly #end = (): void => this.end();

  constructor(key: string, group: Group, setting: Setting, identity = setting.options.identity) {
    this.key = key;
    this.setting = setting;
    this.candidates = group.map((member) => new Candidate(member, this, identity === 'stable'));
    setMaxListeners(0, this.over);
    setting.context.healed.addEventListener('abort', this.#end);
    if (setting.context.healed.aborted) this.end();
  }

  /** Aborts at `end`, or when the run must end early. */
  get over(): AbortSignal {
    return this.#over.signal;
  }

  get now(): number {
    return this.setting.context.clock.now();
  }

  /** Those that believe that they lead. */
  get leaders(): Candidate[] {
    return this.candidates.filter(({ leads }) => leads);
  }

  /** Whether more believe that they lead than may. */
  get isOverfull(): boolean {
    return !this.mayCoexist(this.leaders);
  }

  /** Whether the leaders leave no room for a client in this mode. */
  isFullFor({ mode }: Holder): boolean {
    return !this.mayCoexist([...this.leaders, { mode }]);
  }

  mayCoexist(holders: readonly Holder[]): boolean {
    return mayCoexist(holders, this.setting.options.permits);
  }

  /** From now on the candidate's messages are recorded. */
  watch(candidate: Candidate, role: 'victim' | 'rival'): Traffic {
    const traffic = new Traffic(candidate, role, this.key, this.setting);
    this.#watched.set(candidate, traffic);
    return traffic;
  }

  /** Call it after each change of a candidate's state. It returns once any fault that this has set off is in force. */
  async changed(): Promise<void> {
    if (this.over.aborted) return;
    const faults = [...this.#watched].flatMap(
      ([candidate, traffic]) => traffic.update(this.isFullFor(candidate)) ?? [],
    );
    for (const listener of this.#listeners) listener();
    if (faults.length > 0) await Promise.all(faults);
  }

  /** Waits for a change that makes the condition hold, but for no more than `leases`. Returns whether it came. */
  until(holds: () => boolean, leases: number): Promise<boolean> {
    if (holds() || this.over.aborted || leases <= 0) return Promise.resolve(holds());
    return new Promise((resolve) => {
      const finish = (held: boolean): void => {
        cancel?.();
        this.#listeners.delete(listener);
        resolve(held);
      };
      const listener = (): void => {
        if (holds() || this.over.aborted) finish(holds());
      };
      const { context, leaseMs } = this.setting;
      const cancel = leases < Infinity ? context.clock.after(leases * leaseMs, () => finish(holds())) : undefined;
      this.#listeners.add(listener);
    });
  }

  async sleep(leases: number): Promise<void> {
    await this.until(() => false, leases);
  }

  /** Waits until none of these is a program's copy that is still starting. */
  async started(candidates = this.candidates, isNeedless = () => false): Promise<void> {
    if (!this.setting.context.control.programs) return;
    do await this.until(isNeedless, 0.01);
    while (!this.over.aborted && !isNeedless() && candidates.some(({ client }) => client.isStarting()));
  }

  /** In leases. */
  since(time: number): number {
    return (this.now - time) / this.setting.leaseMs;
  }

  /** The candidates make no further call. */
  end(): void {
    this.setting.context.healed.removeEventListener('abort', this.#end);
    this.#over.abort();
    for (const { client } of this.#watched.keys()) client.watch(undefined);
    for (const listener of this.#listeners) listener();
  }
}
