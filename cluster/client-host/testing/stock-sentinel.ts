// An adapter whose client follows the sentinels to whatever address they announce.
import { Redis } from 'ioredis';

const swap = `
  if redis.call('get', KEYS[1]) ~= (ARGV[2] or false) then return 0 end
  redis.call('set', KEYS[1], ARGV[1])
  return 1`;

export default async ({ endpoints }) => {
  const sentinels = endpoints.map((text) => ({ host: text.split(':')[0], port: Number(text.split(':')[1]) }));
  const redis = new Redis({ name: 'fencepost', sentinels, autoResendUnfulfilledCommands: false, commandTimeout: 2000 });
  await new Promise((resolve, reject) => redis.once('ready', resolve).on('error', reject)).catch((error) => {
    redis.disconnect();
    throw error;
  });
  return {
    get: (key) => redis.get(key),
    put: (key, value) => redis.set(key, value),
    tryAcquire: async (key, expected, next) =>
      (await redis.eval(swap, 1, key, next, ...(expected === null ? [] : [expected]))) === 1,
    close: () => redis.disconnect(),
  };
};
