import { election } from '../../checker/guarantees/election/judge.ts';
import type { Event } from '../../checker/history/history.ts';
import { parseHistory } from '../../checker/history/read.ts';
import { fieldsOf } from '../../checker/history/values.ts';
import type { EpisodeResult } from '../../checker/judgement.ts';
import type { Setting } from './setting.ts';

interface Line {
  index: number;
  time: number;
  text: string;
}

/**
 * Judges one episode while the run goes on, from the part of the history that bears on it. That decides what is run next.
 * The verdict comes from the whole history afterwards.
 */
export class LiveJudge {
  /** When the last stall ended that could have cost a lease. */
  stalledAt = -Infinity;
  readonly #setting: Setting;
  readonly #ofKey = new Map<unknown, Line[]>();
  /** The marks and the stalls, each with the clients that it touched unless that is all of them. */
  readonly #disturbances: (Line & { clients?: readonly unknown[] })[] = [];
  /** `bounds`, and the episodes from which the judge learns the lock's pace. */
  readonly #always: Line[] = [];
  #index = 0;

  constructor(setting: Setting) {
    this.#setting = setting;
    setting.context.control.onEvent((event, text) => this.#add(event, text));
  }

  /** Call it before the episode's first event. */
  follow(key: string): void {
    this.#ofKey.set(key, []);
  }

  /** An episode that has not ended is judged as if it ended now. */
  async judge(
    key: string,
    clients: readonly string[],
    ended = true,
  ): Promise<EpisodeResult & { headlines: Map<string, string> }> {
    const own = this.#ofKey.get(key)!;
    const { leaseMs, context } = this.#setting;
    // No earlier fault or stall can excuse anything.
    const since = own[0].time - 2 * leaseMs - context.recoveryMs;
    const first = this.#disturbances.findLastIndex(({ time }) => time < since) + 1;
    const touching = this.#disturbances
      .slice(first)
      .filter((line) => line.clients?.some((name) => clients.includes(name as string)) ?? true);
    const lines = [...this.#always, ...own, ...touching].sort((a, b) => a.index - b.index).map(({ text }) => text);
    const time = Math.round(1e6 * context.clock.now());
    for (const type of ended ? [] : ['invoke', 'ok']) {
      lines.push(
        JSON.stringify({
          index: this.#index + lines.length,
          time,
          process: 'end',
          type,
          f: 'episode-end',
          key,
          value: { finished: true },
        }),
      );
    }
    const { episodes, violations } = await election.judge(parseHistory(lines.join('\n')), {});
    const headlines = violations
      .filter((one) => one.key === key)
      .map((one) => [`${one.guarantee}/${one.anomaly}`, one.headline] as const);
    return { ...episodes!.all.find((one) => one.key === key)!, headlines: new Map(headlines) };
  }

  /** With `keep`, later episodes are judged together with this one. */
  forget(key: string, keep: boolean): void {
    if (keep) this.#always.push(...this.#ofKey.get(key)!);
    this.#ofKey.delete(key);
  }

  #add({ process, f, key, value }: Event, text: string): void {
    const { context, leaseMs } = this.#setting;
    const line = { index: this.#index++, time: context.clock.now(), text };
    if (f === 'bounds') this.#always.push(line);
    else if (process === 'nemesis') {
      const { effect, targets } = fieldsOf(value ?? null);
      this.#disturbances.push({ ...line, clients: effect === 'servers' ? undefined : (targets as string[]) });
    } else if (f === 'stall') {
      const { client, ms } = fieldsOf(value ?? null);
      this.#disturbances.push({ ...line, clients: client === undefined ? undefined : [client] });
      if (client === undefined && (ms as number) > 0.2 * leaseMs) this.stalledAt = line.time;
    } else this.#ofKey.get(key)?.push(line);
  }
}
