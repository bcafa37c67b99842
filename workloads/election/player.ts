import type { Value } from '../../checker/history/history.ts';
import type { EpisodeResult } from '../../checker/judgement.ts';
import { slot } from '../../checker/slot.ts';
import type { Mark } from '../../nemesis/nemesis.ts';
import type { FaultsAndSteps } from '../workload.ts';
import type { Task } from './enumerate.ts';
import { Episode } from './episode.ts';
import { LiveJudge } from './live-judge.ts';
import { type Group, restartQueue } from './member.ts';
import { Learned } from './places.ts';
import type { Script, Steps } from './script.ts';
import type { Setting } from './setting.ts';

/** Why a task is played. `of` has the first episode that each of its scripts had. */
export interface Occasion {
  purpose: EpisodeResult['purpose'];
  of?: readonly string[];
  /** The episode that the same clients have just been through again. */
  after?: Played;
  termMayEnd?: () => boolean;
}

export interface Played extends EpisodeResult {
  /** With its terms as long as they turned out. */
  task: Task;
  episode: Episode;
  /** For each kind of violation. */
  headlines: Map<string, string>;
  /** How long its last fault lasted. */
  faultMs: number;
}

/** As the saved history will have it, without the fields that are undefined. */
const asValue = (fields: object): Value => JSON.parse(JSON.stringify(fields)) as Value;

/** The scenario that plays these tasks in turn. */
const scenarioOf = (tasks: readonly Task[]): FaultsAndSteps<Steps> => ({
  faults: tasks.flatMap(({ faults }) => faults),
  steps: {
    episodes: tasks.flatMap(({ scripts, faults }, at) =>
      at < tasks.length - 1 ? [{ ...scripts[0], faults: faults.length }] : scripts,
    ),
  },
});

/** Plays tasks on groups of clients, records them as episodes, and has each judged. */
export class Player {
  readonly judge: LiveJudge;
  /** For each kind of client, in each mode. */
  readonly #learned = new Map<string, Learned>();
  readonly #restarts = restartQueue();
  readonly #setting: Setting;
  /** The faults under which a leader has been seen never to notice its loss. That takes long to show, so once is enough. */
  readonly #unnoticed = new Set<string>();
  readonly #told = new Set<string>();
  #episodes = 0;

  constructor(setting: Setting) {
    this.#setting = setting;
    this.judge = new LiveJudge(setting);
  }

  learnedOf({ victim, modes }: Pick<Script, 'victim' | 'modes'>): Learned {
    return slot(this.#learned, `${victim} ${modes?.[0]}`, () => new Learned());
  }

  /** Each of the task's scripts gets one of the groups. */
  async play(task: Task, groups: readonly Group[], occasion: Occasion): Promise<Played[]> {
    const { context } = this.#setting;
    const episodes = task.scripts.map((_, at) => this.#begin(task, at, groups[at], occasion));
    const [{ election, takenOver, rivalsStarted, victim }] = episodes;
    if (task.warmsUp) {
      const [episode] = episodes;
      await episode.warmUp();
      return [{ ...(await this.#end(episode, task, occasion)), task, episode, faultMs: 0 }];
    }
    const beganAt = election.now;
    // A term for the whole run is over once it is lost. Its repeats and its scenario get a little longer than it had.
    const termMayEnd = occasion.termMayEnd && (() => victim.losses > 0 || occasion.termMayEnd!());
    const unprepared = new AbortController();
    const prepared = Promise.all(episodes.map((episode) => episode.prepare(termMayEnd))).then((ready) => {
      if (!ready.includes(true)) unprepared.abort();
      if (termMayEnd)
        task = { ...task, scripts: [{ ...task.scripts[0], leases: Math.ceil(election.since(beganAt)) + 1 }] };
    });
    const enter = () => Promise.all(episodes.map(async (episode) => unprepared.signal.aborted || episode.enter()));

    // A fault that waits for a place must be ready before the victim gets there. Any other comes first, and the brief phases under it.
    const comesFirst = task.faults.length > 0 && !task.faults[0].when;
    let entered: Promise<unknown> | undefined = comesFirst ? undefined : prepared.then(enter);
    if (comesFirst) await prepared;
    let [startedAt, faultMs] = [0, 0];
    function marked({ f }: Mark): void {
      if (f === 'stop') return void (faultMs = election.now - startedAt);
      startedAt = election.now;
      for (const episode of episodes) episode.struck();
      entered ??= election.sleep(0.08).then(enter);
    }
    await context.control.play(task.faults, {
      groups: episodes.map((episode) => episode.election.candidates.map(({ client }) => client)),
      leaseMs: this.#setting.leaseMs,
      stop: AbortSignal.any([election.over, unprepared.signal]),
      takenOver,
      rivalsStarted,
      marked,
    });
    await entered;
    return Promise.all(
      episodes.map(async (episode) => {
        await episode.close();
        return { ...(await this.#end(episode, task, occasion)), task, episode, faultMs };
      }),
    );
  }

  #begin(task: Task, at: number, group: Group, { purpose, of, after }: Occasion): Episode {
    const { context, leaseMs } = this.#setting;
    const { kinds } = context.control;
    const key = `e${++this.#episodes}`;
    const script = task.scripts[at];
    const clients = group.map(({ client }) => client.name);
    const longest = (phase: 'leading' | 'waiting'): number =>
      Math.max(
        ...(this.#learned.size > 0 ? [...this.#learned.values()] : [new Learned()]).map((one) =>
          one.gapIn(phase, leaseMs),
        ),
      );
    const faults = task.faults.flatMap(({ fault }) => fault.split('+'));
    const isSettled = async (guarantee: string, isPastBound: boolean): Promise<boolean> => {
      const { kinds: broken } = await this.judge.judge(key, clients, false);
      const shown = broken.some((kind) => kind.startsWith(guarantee));
      if (guarantee === 'recovers') return shown || broken.some((kind) => kind.startsWith('shares'));
      // After a false win, neither of two leaders has a loss to notice.
      const lasts = shown || (isPastBound && broken.length > 0);
      if (lasts) this.#unnoticed.add(faults.join());
      return lasts || (purpose !== 'confirm' && broken.length > 0 && this.#unnoticed.has(faults.join()));
    };
    const knowledge = { renewalGap: longest('leading'), waiterSilence: longest('waiting'), isSettled };
    const episode = new Episode(key, script, group, this.#setting, knowledge);
    const value = {
      purpose,
      of: of?.[at],
      after: after?.key,
      victim: episode.victim.client.name,
      clients,
      names:
        kinds.length > 1
          ? Object.fromEntries(clients.map((name, place) => [name, kinds[place % kinds.length]]))
          : undefined,
      place: task.place ?? (task.faults.length > 0 ? { phase: script.phase, number: 0 } : undefined),
      faults,
      variant: task.variant,
      takeover: (script.phase === 'leading' && task.faults.some(({ until }) => until)) || undefined,
    };
    this.judge.follow(key, purpose === 'repeat' ? of?.[at] : undefined);
    group[0].client.log({ f: 'episode', key, value: asValue(value) });
    return episode;
  }

  #tellOfNewKinds({ kinds, faults, headlines }: Pick<Played, 'kinds' | 'faults' | 'headlines'>): void {
    const cause = faults.length > 0 ? `under ${[...new Set(faults)].join(' and ')}` : 'with no fault';
    for (const kind of kinds.filter((one) => !this.#told.has(one))) {
      this.#told.add(kind);
      this.#setting.context.control.note(`found ${[`${kind} ${cause}`, headlines.get(kind) ?? []].flat().join(': ')}`);
    }
  }

  async #end({ election, gaveUp }: Episode, task: Task, { after }: Occasion) {
    const { key, candidates } = election;
    const finished = !gaveUp && !election.over.aborted;
    const scenario = scenarioOf(after ? [after.task, task] : [task]);
    const clients = candidates.map(({ client }) => client.name);
    this.#setting.context.control.recordOpenStalls(clients);
    candidates[0].client.log({ f: 'episode-end', key, value: asValue({ finished, scenario }) });
    const busy = election.over.aborted ? [] : candidates.filter(({ isIdle }) => !isIdle);
    election.end();
    const result = await this.judge.judge(key, clients);
    this.#tellOfNewKinds(result);
    await Promise.all(busy.map(({ member }) => member.restartInTurn(this.#restarts)));
    return result;
  }
}
