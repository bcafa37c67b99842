// A stand-in for your service. It knows nothing of Fencepost: it takes a lease in Redis, and works while it holds it.
import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';

const text = { type: 'string' };
const { redis, lock, id } = parseArgs({ options: { redis: text, lock: text, id: text } }).values;
const ttlMs = 2000;
const owner = [id, randomUUID()].join('-');
const log = (message) => console.log(new Date().toISOString(), message);

const take = `local holder = redis.call('get', KEYS[1])
  if holder and holder ~= ARGV[1] then return 0 end
  redis.call('set', KEYS[1], ARGV[1], 'px', ARGV[2])
  return 1`;
const release = `return redis.call('get', KEYS[1]) == ARGV[1] and redis.call('del', KEYS[1]) or 0`;

/** Runs a script on a new connection. Returns whether its result was 1, or undefined if none came in time. */
function run(script) {
  const words = ['EVAL', script, '1', lock, owner, String(ttlMs)];
  const [host, port] = redis.split(':');
  const socket = connect({ host, port, timeout: ttlMs / 4 });
  socket.write(`*${words.length}\r\n${words.map((word) => `$${Buffer.byteLength(word)}\r\n${word}\r\n`).join('')}`);
  return new Promise((resolve) => {
    socket.on('data', (reply) => resolve({ ':1': true, ':0': false }[String(reply).trim()]));
    for (const event of ['timeout', 'error', 'close']) socket.on(event, () => resolve(undefined));
  }).finally(() => socket.destroy());
}

let leadsUntil = 0;
let leading = false;
let stopping = false;
process.on('SIGTERM', () => (stopping = true));

setInterval(() => {
  const leads = !stopping && performance.now() < leadsUntil;
  if (leads !== leading) log(leads ? 'became leader' : 'lost leadership');
  leading = leads;
  if (leads) log('wrote batch');
}, 50).unref();

for (; !stopping; await sleep(ttlMs / 8)) {
  // The lease counts from before the request, and is trusted for less than its length.
  const askedAt = performance.now();
  const held = await run(take);
  if (held !== undefined) leadsUntil = held ? askedAt + 0.75 * ttlMs : 0;
}
await run(release);
