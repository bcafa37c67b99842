import type { MetaStore } from '../../../adapters/contract.ts';
import type { Clock } from '../../../nemesis/clock.ts';

/** A request that a stalled store answers late. `fastestMs` is the least time that it has taken so far. */
export interface StoreProbe {
  send(): Promise<unknown>;
  restMs(fastestMs: number): number;
  /** From what length it shows a stall. */
  slowMs(fastestMs: number): number;
}

export function writeProbe(put: MetaStore['put']): StoreProbe {
  let writes = 0;
  return { send: () => put('probe', String(writes++)), restMs: () => 100, slowMs: () => 100 };
}

/** A command is costly and takes an uneven time to start, so it is run seldom and shows only long stalls. */
export function commandProbe(send: () => Promise<unknown>, ttlMs: number): StoreProbe {
  const longMs = Math.max(250, ttlMs / 4);
  return { send, restMs: (fastestMs) => Math.max(longMs, 10 * fastestMs), slowMs: (fastestMs) => fastestMs + longMs };
}

/**
 * Probes the store again and again, to notice when it stalls, as etcd does on a busy disk. `stalled` is told how long a
 * probe took if it was slow or failed. `check` tells it of a slow probe that is still open.
 */
export function probeStore(probe: StoreProbe, clock: Clock, stalled: (ms: number) => void) {
  const stopped = new AbortController();
  let sentAt: number | undefined;
  let fastestMs: number | undefined;

  function finish(failed: boolean): void {
    const ms = clock.now() - (sentAt ?? clock.now());
    sentAt = undefined;
    // The first probe also opens the connection, and a store that never answers one has not stalled.
    if (fastestMs !== undefined && !stopped.signal.aborted && (failed || ms >= probe.slowMs(fastestMs))) stalled(ms);
    if (!failed) fastestMs = Math.min(ms, fastestMs ?? ms);
  }

  async function repeat(): Promise<void> {
    while (!stopped.signal.aborted) {
      sentAt = clock.now();
      await probe.send().then(
        () => finish(false),
        () => finish(true),
      );
      await clock.sleep(probe.restMs(fastestMs ?? 0), stopped.signal);
    }
  }

  void repeat();
  return {
    check(): void {
      const ms = clock.now() - (sentAt ?? clock.now());
      if (fastestMs !== undefined && ms >= probe.slowMs(fastestMs)) stalled(ms);
    },
    stop(): void {
      finish(false);
      stopped.abort();
    },
  };
}
