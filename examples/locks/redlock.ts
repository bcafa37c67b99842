// fencepost run --backend redis --adapter examples/locks/redlock.ts --workload election
import type { AdapterFactory } from 'fencepost';
import { Redis } from 'ioredis';
import Redlock from 'redlock';

const adapter: AdapterFactory = ({ endpoints }) => {
  const redis = new Redis(`redis://${endpoints[0]}`).on('error', () => {});
  // Redlock counts the TTL from its first attempt, so each campaign is one attempt, and Fencepost repeats it.
  const redlock = new Redlock([redis], { retryCount: 0 });
  let term: { lost: AbortSignal; finish(): void } | undefined;
  let released: Promise<unknown> | undefined;
  return {
    campaign: (key, _owner, ttlMs) =>
      new Promise((answer) => {
        const lead = (lost: AbortSignal) =>
          new Promise<void>((finish) => {
            term = { lost, finish };
            answer({});
          });
        released = redlock.using([key], ttlMs, lead).catch(() => answer(null));
      }),
    leads: () => !term!.lost.aborted,
    async resign() {
      term?.finish();
      await released;
    },
    close: () => redis.disconnect(),
  };
};

export default adapter;
