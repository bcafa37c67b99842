import type { MetaStore } from '../../../adapters/contract.ts';
import type { Clock } from '../../../nemesis/clock.ts';

const everyMs = 100;
const slowMs = 100;

/**
 * Writes a key again and again, to notice when the store itself stalls, as etcd does on a busy disk. `stalled` is told
 * how long a write took if it was slow or failed. It goes on until the function that it returns is called.
 */
export function probeStore(put: MetaStore['put'], clock: Clock, stalled: (ms: number) => void): () => void {
  const stopped = new AbortController();
  let sentAt: number | undefined;
  let writes = 0;

  function finish(failed: boolean): void {
    const ms = clock.now() - (sentAt ?? clock.now());
    sentAt = undefined;
    // The first write also opens the connection, and a store that never takes one has not stalled.
    if (writes > 0 && !stopped.signal.aborted && (failed || ms >= slowMs)) stalled(ms);
    if (!failed) writes++;
  }

  async function probe(): Promise<void> {
    while (!stopped.signal.aborted) {
      sentAt = clock.now();
      await put('probe', String(writes)).then(
        () => finish(false),
        () => finish(true),
      );
      await clock.sleep(everyMs, stopped.signal);
    }
  }

  void probe();
  return () => {
    finish(false);
    stopped.abort();
  };
}
