import type { Redis } from 'ioredis';
import type { Connection } from '../backend.ts';
import type { Leases, MetaStore, Store } from '../contract.ts';
import type { RedisOptions } from './backend.ts';
import { scan } from './scan.ts';
import { Session } from './session.ts';
import { announce, watchPrefix } from './watch.ts';

/** Each script answers 0 exactly when it refuses, which leaves nothing for WAIT to confirm. */
const scripts = {
  put: `redis.call('set', KEYS[1], ARGV[1]) ${announce} return 1`,
  create: `if not redis.call('set', KEYS[1], ARGV[1], 'nx') then return 0 end ${announce} return 1`,
  swap: `if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end redis.call('set', KEYS[1], ARGV[2]) ${announce} return 1`,
  // A key that is absent here may still exist on the replicas, so that delete must be confirmed too.
  delete: `local existed = redis.call('del', KEYS[1]) ${announce} return 1 + existed`,
  acquire: `if not redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2]) then return 0 end return redis.call('incr', KEYS[2])`,
  heartbeat: `if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end return redis.call('pexpire', KEYS[1], ARGV[2])`,
  release: `if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end return redis.call('del', KEYS[1])`,
};

/** WAIT speaks only of its own connection's writes. However it fails, the write itself has happened. */
async function awaitReplicas(redis: Redis, replicas: number, timeoutMs: number): Promise<void> {
  const confirmed = await redis.wait(replicas, timeoutMs).catch(() => 0);
  if (confirmed < replicas) throw new Error(`WAIT: ${confirmed} of ${replicas} replicas confirmed the write`);
}

/** A client of one primary. A lease is `SET NX PX`, and its token is a counter beside it. */
export function redisStore(connection: Connection, options: RedisOptions): Store & MetaStore & Leases {
  const { wait, tokens, topology } = options;
  const open = () => (topology === 'cluster' ? Session.shard(connection) : Session.primary(connection));
  const session = open();
  const { keyIndex } = connection;
  const [indexing, index] = keyIndex ? [`redis.call('zadd', KEYS[#KEYS], 0, KEYS[1]) `, [keyIndex]] : ['', []];

  // Plain `eval`, because ioredis sends a command made by `defineCommand` again.
  const write = (script: string, keys: string[], ...args: (string | number)[]): Promise<number> =>
    session.run(async (redis) => {
      const answer = Number(
        await redis.eval(indexing + script, keys.length + index.length, ...keys, ...index, ...args),
      );
      if (answer !== 0 && wait > 0) await awaitReplicas(redis, wait, Math.floor(connection.timeoutMs * 0.8));
      return answer;
    });
  const putIfAbsent: MetaStore['putIfAbsent'] = async (key, value) => (await write(scripts.create, [key], value)) !== 0;

  return {
    get: (key) => session.run((redis) => redis.get(key)),
    async put(key, value) {
      await write(scripts.put, [key], value);
    },
    putIfAbsent,
    tryAcquire: async (key, expected, next) =>
      expected === null ? putIfAbsent(key, next) : (await write(scripts.swap, [key], expected, next)) !== 0,
    delete: async (key) => (await write(scripts.delete, [key])) === 2,
    getWithPrefix: (prefix) => session.run((redis) => scan(redis, prefix, keyIndex)),
    watch: (prefix, listener) => watchPrefix(open, keyIndex, prefix, listener),

    async acquire(key, owner, ttlMs) {
      const token = await write(scripts.acquire, [key, `${key}:fencing-token`], owner, ttlMs);
      if (token === 0) return null;
      return tokens === 'on' ? { token } : {};
    },
    heartbeat: async (key, owner, ttlMs) => (await write(scripts.heartbeat, [key], owner, ttlMs)) !== 0,
    async release(key, owner) {
      await write(scripts.release, [key], owner);
    },
    close: () => session.close(),
  };
}
