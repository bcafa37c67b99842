// A sound adapter with every method, on a store in this process. `--set mistake=NAME` makes it faulty.
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { mistakes } from './mistakes.ts';

const [values, leases, watchers, shared] = [new Map(), new Map(), new Set<Function>(), new Map()];
let lastToken = 0;

function change(key, value) {
  if (value === null) values.delete(key);
  else values.set(key, value);
  for (const notify of watchers) notify(key, value);
  return true;
}

const holder = (key) => (leases.get(key)?.until > performance.now() ? leases.get(key).owner : undefined);
const grant = (key, owner, ttlMs) => Boolean(leases.set(key, { owner, until: performance.now() + ttlMs }));

const atomic = {
  get: (key) => values.get(key) ?? null,
  put: (key, value) => void change(key, value),
  putIfAbsent: (key, value) => !values.has(key) && change(key, value),
  tryAcquire: (key, expected, next) => (values.get(key) ?? null) === expected && change(key, next),
  delete: (key) => values.has(key) && change(key, null),
  getWithPrefix: (prefix) => new Map([...values].filter(([key]) => key.startsWith(prefix))),
  watch(prefix, listener) {
    const notify = (key, value) => key.startsWith(prefix) && listener(key, value);
    watchers.add(notify);
    return () => watchers.delete(notify);
  },
  acquire: (key, owner, ttlMs) => (!holder(key) && grant(key, owner, ttlMs) ? { token: ++lastToken } : null),
  heartbeat: (key, owner, ttlMs) => holder(key) === owner && grant(key, owner, ttlMs),
  release: (key, owner) => holder(key) === owner && leases.delete(key),
};

/** Each step takes a moment to arrive, as over a network. */
const sound = Object.fromEntries(
  Object.entries<Function>(atomic).map(([name, step]) => [name, (...args) => sleep(1).then(() => step(...args))]),
);

export default async ({ endpoints, options }) => {
  if (options.dial === 'once') {
    const [host, port] = endpoints[0].split(':');
    await once(connect(Number(port), host).end('PING\r\n').resume(), 'close');
  }
  return { ...sound, ...mistakes[options.mistake]?.commit(sound, shared) };
};
