import { setTimeout } from 'node:timers/promises';
import { ConstantBackoff, handleType, retry } from 'cockatiel';
import { CacheLocked, type ConfigApi, type Listed, md5 } from './config-api.ts';

/** One watch, as its follower sees it. */
export interface WatchState {
  /** What was last seen of every config that the watch has come across. */
  latest: ReadonlyMap<string, string | null>;
  /** Takes what the node's cache holds, whether or not it is news. */
  report(dataId: string, content: string | null): void;
  signal: AbortSignal;
}

/** Keeps a state up to date. What it returns is called after each search, with all that it found and the new dataIds. */
export type Follower = (state: WatchState) => (found: Listed[], added: string[]) => void | Promise<void>;

const pauseMs = 200;

/** Repeats a step until `signal` aborts. A watch outlives faults, so a failure only makes it wait. */
async function repeat(signal: AbortSignal, step: () => Promise<void>): Promise<void> {
  while (!signal.aborted) await step().catch(() => setTimeout(pauseMs, undefined, { ref: false }));
}

/** A watch often starts just after a write, when Nacos may still be copying that write to its cache. */
const whileLocked = retry(handleType(CacheLocked), { maxAttempts: 19, backoff: new ConstantBackoff(pauseMs) });

/** Nacos 2 holds a request open until one of the configs that it names changes. */
function longPolling(api: ConfigApi, listen: NonNullable<ConfigApi['listen']>): Follower {
  return (state) => {
    let poll = new AbortController();
    state.signal.addEventListener('abort', () => poll.abort());
    void repeat(state.signal, async () => {
      if (state.latest.size === 0) return setTimeout(pauseMs);
      poll = new AbortController();
      for (const dataId of await listen(state.latest, poll.signal)) state.report(dataId, await api.readCached(dataId));
    });
    return (_, added) => {
      if (added.length > 0) poll.abort();
    };
  };
}

/** The API of Nacos 3 has no listener, but its search gives each config's MD5. */
function comparing(api: ConfigApi): Follower {
  return (state) => async (found) => {
    const stored = new Map(found.map((config) => [config.dataId, config.md5]));
    for (const [dataId, content] of state.latest) {
      const seen = content === null ? undefined : md5(content);
      if (seen !== stored.get(dataId)) state.report(dataId, await api.readCached(dataId));
    }
  };
}

export const httpFollower = (api: ConfigApi): Follower => (api.listen ? longPolling(api, api.listen) : comparing(api));

/**
 * Nacos listens only to configs that one names, so this searches for new ones. Like Nacos's own listeners it reports
 * what the cache holds when it looks, and skips the values in between.
 */
export async function watchPrefix(
  api: ConfigApi,
  prefix: string,
  follower: Follower,
  listener: (dataId: string, content: string | null) => void,
  signal: AbortSignal,
): Promise<void> {
  const latest = new Map<string, string | null>();
  function report(dataId: string, content: string | null): void {
    if (signal.aborted || latest.get(dataId) === content) return;
    latest.set(dataId, content);
    listener(dataId, content);
  }

  // The starting values come from the cache too. The database's could be newer, and the watch would seem to go back.
  for (const { dataId } of await api.list(prefix))
    latest.set(dataId, await whileLocked.execute(() => api.readCached(dataId)));
  signal.throwIfAborted();
  const searched = follower({ latest, report, signal });
  void repeat(signal, async () => {
    await setTimeout(pauseMs, undefined, { signal });
    const found = await api.list(prefix);
    const added = found.map(({ dataId }) => dataId).filter((dataId) => !latest.has(dataId));
    for (const dataId of added) latest.set(dataId, null);
    await searched(found, added);
  });
}
