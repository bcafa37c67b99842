import type { Redis } from 'ioredis';
import { mask } from '../../secrets/mask.ts';
import { spell } from '../address.ts';
import type { Address, Connection, RemoteCluster, RunKeys } from '../backend.ts';
import type { RedisOptions } from './backend.ts';
import { startingWith } from './scan.ts';
import { Session } from './session.ts';
import { ask, type Info, info, versionIn } from './status.ts';
import { announce } from './watch.ts';

const refusedLogin = 'refused the user name or the password';

function explain(message: string, { tls }: Connection): string {
  if (/^(WRONGPASS|ERR invalid password)/.test(message)) return refusedLogin;
  if (message.startsWith('NOAUTH')) return 'wants a password; set FENCEPOST_PASSWORD or give --password-file';
  if (/^NOPERM|user executing the script|ACL failure/.test(message)) {
    return `does not give this user the rights in docs/stores.md: ${mask(message)}`;
  }
  if (/^(ERR|READONLY|LOADING|MASTERDOWN|NOREPLICAS|OOM|DENIED|MISCONF) /.test(message))
    return `answered: ${mask(message)}`;
  // A server that is not Redis may have sent back anything, the password too.
  const cause = message.startsWith('Protocol error') ? 'it speaks another protocol' : mask(message);
  return `did not answer as Redis does${tls ? '' : ' (if it speaks TLS, write rediss://)'}: ${cause}`;
}

const blaming = <Answer>(cluster: Connection, who: string, answer: Promise<Answer>): Promise<Answer> =>
  answer.catch(({ message }: Error) => Promise.reject(new Error(`${who} ${explain(message, cluster)}`)));

/** Sentinels often have no password, or another than the servers. So an endpoint gets one only if it asks. */
async function greet(cluster: Connection, address: Address) {
  const { FENCEPOST_SENTINEL_USER: user = '', FENCEPOST_SENTINEL_PASSWORD: password } = process.env;
  const as = async (credentials: Connection['credentials']) => ({
    credentials,
    state: await info({ ...cluster, credentials, path: undefined }, address),
  });
  const own = password ? { user, password } : cluster.credentials;
  const greeting = as(undefined).catch((error: Error) =>
    own && /^(NOAUTH|NOPERM)/.test(error.message) ? as(own) : Promise.reject(error),
  );
  // A sentinel does not tell a stranger that it is one.
  return blaming(cluster, spell(address), greeting).catch(({ message }: Error) => {
    const hint = " (a sentinel's own goes in FENCEPOST_SENTINEL_PASSWORD)";
    throw new Error(message.endsWith(refusedLogin) ? message + hint : message);
  });
}

const modeOf = (state: Info): string | undefined => state.redis_mode ?? state.server_mode;

/** Does to a key what the store does, and leaves none. */
async function checkServer(cluster: Connection, address: Address, who: string, options: RedisOptions, prefix: string) {
  const state = await blaming(cluster, who, info(cluster, address));
  if (modeOf(state) === 'cluster')
    throw new Error(`${who} is part of a Redis Cluster, which --endpoint does not support`);
  if (state.role !== 'master') throw new Error(`${who} is a replica; give the primary or its sentinels`);
  if (Number(state.connected_slaves) < options.wait) {
    throw new Error(`wait=${options.wait} needs as many replicas, and ${who} has ${state.connected_slaves}`);
  }
  const probe = `redis.call('set', KEYS[1], '', 'px', 1000) redis.call('del', KEYS[1]) ${options.lock === 'primary' ? announce : ''}`;
  async function exercise(redis: Redis): Promise<void> {
    // ioredis carries on in database 0 if its own SELECT fails.
    if (cluster.path) await redis.select(cluster.path.slice(1));
    await redis.eval(probe, 1, `${prefix}probe`);
    await redis.scan(0, 'MATCH', startingWith(prefix), 'COUNT', 1);
  }
  await blaming(cluster, who, ask(cluster, address, exercise));
  return state;
}

/** A sentinel's INFO has a line such as `name=mymaster,status=ok,address=10.0.0.1:6379,…` for each primary. */
function watchedBy(state: Info): Map<string, Address> {
  const lines = Object.entries(state).flatMap(([field, line]) => (/^master\d+$/.test(field) && line) || []);
  return new Map(
    lines.map((line) => {
      const [, name, host, port] = /^name=(.*),status=.*,address=(.*):(\d+),/.exec(line) ?? [];
      return [name, { host, port: Number(port) }];
    }),
  );
}

function primaryOf({ endpoints }: Connection, states: Info[], chosen: string): [name: string, address: Address] {
  const views = states.map(watchedBy);
  const names = [...views[0].keys()];
  if (names.length === 0) throw new Error(`the sentinel ${spell(endpoints[0])} watches no primary`);
  const name = chosen || (names.length === 1 ? names[0] : '');
  const address = views[0].get(name);
  if (!address) throw new Error(`the sentinels watch ${names.join(', ')}; choose one with --set primary=NAME`);
  const dissenter = endpoints.find((_, at) => spell(views[at].get(name) ?? { host: '', port: 0 }) !== spell(address));
  if (dissenter)
    throw new Error(`${spell(endpoints[0])} and ${spell(dissenter)} do not name the same primary for ${name}`);
  return [name, address];
}

/** With more keys than this, a SCAN takes a noticeable part of a client's timeout. */
const mostKeysToScan = 20_000;

function describe(state: Info, { path = '/0' }: Connection, prefix: string): RemoteCluster {
  const version = versionIn(state);
  const keys = Number(/keys=(\d+)/.exec(state[`db${Number(path.slice(1))}`] ?? '')?.[1] ?? 0);
  if (keys <= mostKeysToScan) return { version };
  const warning =
    `this database has ${keys.toLocaleString('en')} other keys, which make every SCAN slow. Fencepost's client avoids SCAN ` +
    'until it cleans up, but an adapter that scans may time out; an empty database, as in redis://HOST/9, is quicker';
  return { version, keyIndex: `${prefix}key-index`, warning };
}

export async function inspect(cluster: Connection, options: RedisOptions, prefix: string): Promise<RemoteCluster> {
  const { endpoints } = cluster;
  const greetings = await Promise.all(endpoints.map((address) => greet(cluster, address)));
  const states = greetings.map(({ state }) => state);
  const sentinels = states.filter((state) => modeOf(state) === 'sentinel').length;

  if (sentinels > 0) {
    if (options.lock === 'redlock')
      throw new Error('Redlock takes the addresses of independent servers, not of sentinels');
    if (sentinels < endpoints.length) throw new Error('--endpoint takes either sentinels or servers, not both');
    const [primary, address] = primaryOf(cluster, states, options.primary);
    const state = await checkServer(cluster, address, `the sentinels' primary, ${spell(address)},`, options, prefix);
    return {
      ...describe(state, cluster, prefix),
      others: [address],
      sentinels: { primary, credentials: greetings[0].credentials },
    };
  }

  if (options.primary) throw new Error(`--set primary is for sentinels, and ${spell(endpoints[0])} is none`);
  const open = endpoints.find((_, at) => !greetings[at].credentials);
  if (open && cluster.credentials?.user === '') throw new Error(`${spell(open)} has no password, so leave it out`);
  await Promise.all(endpoints.map((address) => checkServer(cluster, address, spell(address), options, prefix)));
  if (options.lock === 'primary' && endpoints.length > 1) {
    throw new Error('several Redis servers need --set lock=redlock; otherwise give one server, or its sentinels');
  }
  if (new Set(states.map(({ run_id }) => run_id)).size < endpoints.length) {
    throw new Error('two addresses of --endpoint lead to the same server, and Redlock needs independent ones');
  }
  return describe(states[0], cluster, prefix);
}

/** Keys are read as bytes, since a library may serialize them. */
async function clear(redis: Redis, match: string): Promise<number> {
  let removed = 0;
  for await (const keys of redis.scanBufferStream({ match, count: 5000 }) as AsyncIterable<Buffer[]>) {
    if (keys.length > 0) removed += await redis.del(keys);
  }
  return removed;
}

/** Unless the URL keeps it in one database, an adapter may have chosen any. */
async function clearDatabases(redis: Redis, { path }: Connection, { prefix, id }: RunKeys): Promise<number> {
  if (!id) return clear(redis, startingWith(prefix));
  if (Number(path?.slice(1)) > 0) return clear(redis, `*${id}*`);
  let removed = 0;
  for (const [, database] of (await redis.info('keyspace')).matchAll(/^db(\d+):/gm)) {
    await redis.select(database);
    removed += await clear(redis, `*${id}*`);
  }
  return removed;
}

export async function removeKeys(cluster: Connection, { lock }: RedisOptions, keys: RunKeys): Promise<number> {
  const sessions =
    lock === 'redlock'
      ? cluster.endpoints.map((address) => Session.direct(cluster, address))
      : [Session.primary(cluster)];
  const counts = await Promise.all(
    sessions.map((session) =>
      session.run((redis) => clearDatabases(redis, cluster, keys)).finally(() => session.close()),
    ),
  );
  return counts.reduce((sum, count) => sum + count);
}
