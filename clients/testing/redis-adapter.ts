// A sound adapter for `--backend redis`, as a user would write it. `--set mistake=NAME` makes it faulty.
import { Redis } from 'ioredis';
import { mistakes } from './mistakes.ts';

const swap = `
  if redis.call('get', KEYS[1]) ~= (ARGV[2] or false) then return 0 end
  redis.call('set', KEYS[1], ARGV[1])
  return 1`;

function address(text) {
  const [host, port] = text.split(':');
  return { host, port: Number(port) };
}

export default async ({ endpoints, routes, options }) => {
  const throughSentinels = {
    name: 'fencepost',
    sentinels: endpoints.map(address),
    natMap: Object.fromEntries(Object.entries(routes).map(([inside, outside]) => [inside, address(outside)])),
  };
  const redis = new Redis({
    ...(endpoints.length === 1 ? address(endpoints[0]) : throughSentinels),
    autoResendUnfulfilledCommands: false,
    commandTimeout: 300,
    retryStrategy: () => 10,
  }).on('error', () => {});
  const store = {
    get: (key) => redis.get(key),
    put: (key, value) => redis.set(key, value),
    tryAcquire: async (key, expected, next) =>
      (await redis.eval(swap, 1, key, next, ...(expected === null ? [] : [expected]))) === 1,
    close: () => redis.disconnect(),
  };
  return { ...store, ...mistakes[options.mistake]?.commit(store) };
};
