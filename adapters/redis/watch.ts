import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { scan, startingWith } from './scan.ts';
import type { Session } from './session.ts';

/** Lua that tells watchers of a change to `KEYS[1]`. Unlike keyspace notifications, it needs no server setting. */
export const announce = `redis.call('publish', KEYS[1], '')`;

const reconnectMs = 100;

/**
 * Redis keeps no log to resume from, so a message only prompts a read, and a new subscription reads everything.
 * Changes in quick succession may thus arrive as one.
 */
export async function watchPrefix(
  open: () => Session,
  keyIndex: string | undefined,
  prefix: string,
  listener: (key: string, value: string | null) => void,
): Promise<() => void> {
  const [messages, reads] = [open(), open()];
  let stopped = false;
  const stop = (): void => {
    stopped = true;
    messages.close();
    reads.close();
  };
  const readAll = () => reads.run((redis) => scan(redis, prefix, keyIndex));
  const known = new Map<string, string | null>(
    await readAll().catch((error: unknown) => {
      stop();
      throw error;
    }),
  );

  function report(key: string, value: string | null): void {
    if (stopped || (known.get(key) ?? null) === value) return;
    known.set(key, value);
    listener(key, value);
  }

  /** Reads one key at a time, so that no answer overtakes another. It ends with the subscription. */
  async function follow(subscriber: Redis): Promise<void> {
    const changed = new Set<string>();
    let wake = (): void => {};
    subscriber.on('pmessage', (_pattern, key) => {
      changed.add(key);
      wake();
    });
    subscriber.on('end', () => wake());
    await subscriber.psubscribe(startingWith(prefix));

    const all = await readAll();
    for (const key of new Set([...known.keys(), ...all.keys()])) report(key, all.get(key) ?? null);
    while (subscriber.status === 'ready') {
      if (changed.size === 0) await new Promise<void>((resolve) => (wake = resolve));
      for (const key of changed) {
        changed.delete(key);
        report(key, await reads.run((redis) => redis.get(key)));
      }
    }
  }

  async function keepFollowing(): Promise<void> {
    await messages.run(follow).catch(() => {});
    await sleep(reconnectMs, undefined, { ref: false });
    if (!stopped) void keepFollowing();
  }

  void keepFollowing();
  return stop;
}
