import type { Redis } from 'ioredis';
import { RedlockMutex } from 'redis-semaphore';
import type { Connection } from '../backend.ts';
import type { Leases, Store } from '../contract.ts';
import { Session } from './session.ts';

/**
 * The three commands that redis-semaphore sends, each at most once through a session. They name `key` where the
 * library would put `mutex:` before it, which would lead outside the run's prefix.
 */
function clientFor(session: Session, key: string): Redis {
  const send =
    (command: string) =>
    (...args: (string | number)[]) =>
      session.run((redis) => redis.call(command, ...args.map((arg) => (arg === `mutex:${key}` ? key : arg))));
  return { set: send('set'), eval: send('eval'), evalsha: send('evalsha') } as unknown as Redis;
}

/** Redlock as the redis-semaphore package does it, with one attempt a call and no renewals of its own. */
export function redlockStore(connection: Connection): Store & Leases {
  const sessions = connection.endpoints.map((address) => Session.direct(connection, address));
  const mutex = (key: string, identifier: string, options: { lockTimeout?: number; acquiredExternally?: true }) =>
    new RedlockMutex(
      sessions.map((session) => clientFor(session, key)),
      key,
      { identifier, acquireAttemptsLimit: 1, retryInterval: 0, refreshInterval: 0, ...options },
    );
  return {
    acquire: async (key, owner, lockTimeout) => ((await mutex(key, owner, { lockTimeout }).tryAcquire()) ? {} : null),
    // For a lock that was acquired elsewhere, `tryAcquire` is the library's refresh.
    heartbeat: (key, owner, lockTimeout) => mutex(key, owner, { lockTimeout, acquiredExternally: true }).tryAcquire(),
    release: (key, owner) => mutex(key, owner, { acquiredExternally: true }).release(),
    close() {
      for (const session of sessions) session.close();
    },
  };
}
