import { election } from '../../checker/guarantees/election/judge.ts';
import { amountToStalling } from '../../checker/guarantees/election/terms/stalls.ts';
import type { TimeSpan } from '../../checker/guarantees/election/terms/time-spans.ts';
import type { Event } from '../../checker/history/history.ts';
import { Pairing } from '../../checker/history/pairing.ts';
import { fieldsOf } from '../../checker/history/values.ts';
import type { EpisodeResult } from '../../checker/judgement.ts';
import { slot } from '../../checker/slot.ts';
import type { Setting } from './setting.ts';

/** So many leases at the end of an episode are judged with all their events. */
const wholeLeases = 20;
const routine = new Set(['leads', 'act', 'sent', 'received', 'printed', 'work']);

/** Of the routine operations before that, it keeps each owner's last. Judging a long term whole would stall the others. */
function thinned(events: readonly Event[], whole: number): Event[] {
  const [ends, seen, dropped] = [new Map<unknown, number>(), new Set<string>(), new Set<Event['process']>()];
  const isKept = ({ process, type, f, key, time, value = null }: Event): boolean => {
    const end = slot(ends, key, () => time!);
    if (type === 'invoke') return !dropped.delete(process);
    if (type !== 'ok' || !routine.has(f) || time! > end - whole) return true;
    const name = JSON.stringify([key, f, fieldsOf(value).owner]);
    if (seen.has(name)) dropped.add(process);
    seen.add(name);
    return !dropped.has(process);
  };
  return events.toReversed().filter(isKept).reverse();
}

/**
 * Judges one episode while the run goes on, from the part of the history that bears on it. That decides what is run next.
 * The verdict comes from the whole history afterwards.
 */
export class LiveJudge {
  readonly #setting: Setting;
  readonly #ofKey = new Map<unknown, Event[]>();
  /** The marks and the stalls, each with the clients that it touched unless that is all of them. */
  readonly #disturbances: { events: Event[]; clients?: readonly unknown[] }[] = [];
  /** `bounds`, and the episodes from which the judge learns the lock's pace. */
  readonly #always: Event[] = [];
  /** The latest stalls of the runner and the store, in milliseconds. */
  #stalls: TimeSpan[] = [];

  constructor(setting: Setting) {
    this.#setting = setting;
    setting.context.control.onEvent((event) => this.#add(event));
  }

  /** Whether the runner or the store has stalled for so much of the last lease that a repeat would have proved nothing. */
  get isStalling(): boolean {
    const { leaseMs, context } = this.#setting;
    this.#stalls = this.#stalls.filter(({ to }) => to > context.clock.now() - leaseMs);
    return amountToStalling(this.#stalls, leaseMs);
  }

  /** Call it before the episode's first event. A repeat is judged together with its `original` and the earlier repeats. */
  follow(key: string, original?: string): void {
    this.#ofKey.set(key, this.#ofKey.get(original) ?? []);
  }

  /** An episode that has not ended is judged as if it ended now. Its `doubtfulKinds` include those of the plays before it. */
  async judge(
    key: string,
    clients: readonly string[],
    ended = true,
  ): Promise<EpisodeResult & { headlines: Map<string, string> }> {
    const own = this.#ofKey.get(key)!;
    const { leaseMs, context } = this.#setting;
    if (!ended) context.control.recordOpenStalls(clients);
    // No earlier fault or stall can excuse anything.
    const since = own[0].time! - 1e6 * (2 * leaseMs + context.recoveryMs);
    const touching = this.#disturbances
      .slice(this.#disturbances.findLastIndex(({ events }) => events[0].time! < since) + 1)
      .filter((one) => one.clients?.some((name) => clients.includes(name as string)) ?? true)
      .flatMap(({ events }) => events);
    const events = [...this.#always, ...thinned(own, 1e6 * wholeLeases * leaseMs), ...touching].sort(
      (a, b) => a.index! - b.index!,
    );
    const end = {
      time: Math.round(1e6 * context.clock.now()),
      process: 'end',
      f: 'episode-end',
      key,
      value: { finished: true },
    };
    if (!ended) events.push({ ...end, type: 'invoke' }, { ...end, type: 'ok' });
    const pairing = new Pairing();
    for (const [at, event] of events.entries()) pairing.add(event, at + 1);
    const { episodes, violations } = await election.judge(pairing.history(), {});
    const headlines = violations
      .filter((one) => one.key === key)
      .map((one) => [`${one.guarantee}/${one.anomaly}`, one.headline] as const);
    const keys = new Set(own.map((event) => event.key));
    const doubtfulKinds = episodes!.all.flatMap((one) => (keys.has(one.key) ? (one.doubtfulKinds ?? []) : []));
    return { ...episodes!.all.find((one) => one.key === key)!, doubtfulKinds, headlines: new Map(headlines) };
  }

  /** With `keep`, later episodes are judged together with this one. */
  forget(key: string, keep: boolean): void {
    // One by one, since a lock that is lost at once gives an episode more events than a call can have arguments.
    for (const event of keep ? this.#ofKey.get(key)! : []) {
      if (event.key === key && event.f !== 'act') this.#always.push(event);
    }
    this.#ofKey.delete(key);
  }

  #add(event: Event): void {
    const { process, type, f, key, value = null } = event;
    if (f === 'bounds') this.#always.push(event);
    else if (process === 'nemesis') {
      const { effect, targets } = fieldsOf(value);
      this.#disturbances.push({ events: [event], clients: effect === 'servers' ? undefined : (targets as string[]) });
    } else if (f === 'stall' && type === 'ok') this.#disturbances.at(-1)!.events.push(event);
    else if (f === 'stall') {
      const { client, ms } = fieldsOf(value);
      this.#disturbances.push({ events: [event], clients: client === undefined ? undefined : [client] });
      const to = event.time! / 1e6;
      if (client === undefined) this.#stalls.push({ from: to - (ms as number), to });
    } else this.#ofKey.get(key)?.push(event);
  }
}
