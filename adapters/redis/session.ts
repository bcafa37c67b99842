import { Redis, type RedisOptions } from 'ioredis';
import { identity } from '../address.ts';
import type { Address, Connection } from '../backend.ts';
import { NotApplied, preliminary } from '../contract.ts';
import { findPrimary } from './cluster.ts';
import { primaryName } from './recipe.ts';

/** By default ioredis queues commands and sends them again, even those that have already timed out. */
const atMostOnce = {
  enableOfflineQueue: false,
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
  retryStrategy: null,
  sentinelRetryStrategy: () => null,
  lazyConnect: true,
  maintNotifications: 'disabled',
} as const;

/** The errors after which a command has certainly not run. */
const refusals = /^(Stream isn't writeable|READONLY|LOADING|NOREPLICAS|MASTERDOWN|MOVED|CLUSTERDOWN)/;

type Target = Omit<RedisOptions, 'replyMapping'>;

function account({ credentials, path }: Connection): Target {
  return { username: credentials?.user, password: credentials?.password, db: Number(path?.slice(1) ?? 0) };
}

/** ioredis has one set of TLS options for all sentinels, so a certificate for any of them will do. */
function anySentinel({ tls, endpoints }: Connection): Target['sentinelTLS'] {
  return {
    ...tls,
    servername: identity(endpoints[0].host).servername,
    checkServerIdentity(name, certificate) {
      const errors = endpoints.map(({ host }) => identity(host).checkServerIdentity?.(name, certificate));
      return errors.includes(undefined) ? undefined : errors[0];
    },
  };
}

/** One connection at a time. After any error the next command gets a new one, so no late reply is taken for its own. */
export class Session {
  readonly #options: Target;
  readonly #locate: (() => Promise<Address>) | undefined;
  #current: { redis: Redis; connected: Promise<void> } | undefined;
  #closed = false;

  private constructor({ timeoutMs }: Connection, target: Target, locate?: () => Promise<Address>) {
    const timeouts = { connectTimeout: timeoutMs, commandTimeout: timeoutMs, sentinelCommandTimeout: timeoutMs };
    this.#options = { ...atMostOnce, ...timeouts, disconnectTimeout: 0, protocol: 2, ...target };
    this.#locate = locate;
  }

  static direct(connection: Connection, address: Address): Session {
    const tls = connection.tls && { ...connection.tls, ...identity(address.host) };
    return new Session(connection, { ...connection.route(address), ...account(connection), tls });
  }

  /** To the only server there is, or else to the one that the first sentinel to answer calls the primary. */
  static primary(connection: Connection): Session {
    const { endpoints, sentinels, tls } = connection;
    if (endpoints.length === 1 && !sentinels) return Session.direct(connection, endpoints[0]);
    return new Session(connection, {
      ...account(connection),
      ...(tls && { tls, enableTLSForSentinelMode: true, sentinelTLS: anySentinel(connection) }),
      name: sentinels?.primary ?? primaryName,
      sentinelUsername: sentinels?.credentials?.user,
      sentinelPassword: sentinels?.credentials?.password,
      sentinels: endpoints.map((address) => connection.route(address)),
      updateSentinels: false,
      natMap(address) {
        const colon = address.lastIndexOf(':');
        const host = address.slice(0, colon);
        // ioredis hands what this answers to `tls.connect`.
        return { ...connection.route({ host, port: Number(address.slice(colon + 1)) }), ...(tls && identity(host)) };
      },
    });
  }

  /** To the primary of a Redis Cluster's large shard, which each new connection looks for again. */
  static shard(connection: Connection): Session {
    return new Session(connection, {}, async () => connection.route(await findPrimary(connection)));
  }

  async run<Result>(commands: (redis: Redis) => Promise<Result>): Promise<Result> {
    if (this.#closed) throw new NotApplied('the client is closed');
    if (this.#current?.redis.status === 'end') this.#current = undefined;
    const current = (this.#current ??= this.#open());
    try {
      await preliminary(current.connected);
      return await commands(current.redis);
    } catch (error) {
      current.redis.disconnect();
      if (this.#current === current) this.#current = undefined;
      throw error instanceof Error && refusals.test(error.message) ? new NotApplied(error.message) : error;
    }
  }

  close(): void {
    this.#closed = true;
    this.#current?.redis.disconnect();
  }

  #open(): { redis: Redis; connected: Promise<void> } {
    const redis = new Redis(this.#options);
    // `connect()` only ever says that the connection is closed. The cause comes as an event.
    let cause: unknown;
    redis.on('error', (error) => (cause ??= error));
    const connect = async (): Promise<void> => {
      if (this.#locate) Object.assign(redis.options, await this.#locate());
      if (this.#closed) throw new Error('the client is closed');
      await redis.connect();
    };
    return { redis, connected: connect().catch((error: unknown) => Promise.reject(cause ?? error)) };
  }
}
