import { setTimeout as sleep } from 'node:timers/promises';
import { type Etcd3, Range } from 'etcd3';

const reconnectMs = 100;

/**
 * Watches a prefix, and after a broken stream resumes from the last event that it delivered. (etcd3's own watcher
 * resumes from the revision in the last header, which in the middle of a backlog lies past events not yet sent.)
 */
export async function watchPrefix(
  client: Etcd3,
  prefix: string,
  listener: (key: string, value: string | null) => void,
): Promise<() => void> {
  const { start: key, end: range_end } = Range.prefix(prefix);
  const { header } = await client.kv.range({ key, range_end, count_only: true });
  let next = BigInt(header.revision) + 1n;
  let stopped = false;
  let cancel = (): void => {};

  async function follow(): Promise<void> {
    const stream = await client.watchClient.watch();
    cancel = () => stream.cancel();
    await new Promise<void>((resolve, reject) => {
      stream.on('error', reject);
      stream.on('end', resolve);
      stream.on('data', ({ events, canceled, compact_revision }) => {
        for (const { type, kv } of events) {
          next = BigInt(kv.mod_revision) + 1n;
          if (!stopped) listener(kv.key.toString(), type === 'Delete' ? null : kv.value.toString());
        }
        if (BigInt(compact_revision) > next) next = BigInt(compact_revision);
        if (canceled) cancel();
      });
      if (stopped) cancel();
      else stream.write({ create_request: { key, range_end, start_revision: String(next) } });
    });
  }

  async function keepFollowing(): Promise<void> {
    if (stopped) return;
    await follow().catch(() => {});
    await sleep(reconnectMs, undefined, { ref: false });
    void keepFollowing();
  }

  void keepFollowing();
  return () => {
    stopped = true;
    cancel();
  };
}
