// An adapter process for version 1 of the protocol. It exits at any message that the docs do not describe.
// The processes share a store through one file: each appends its call, and then applies all calls up to its own.
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const isText = (value) => typeof value === 'string';
const isTextOrNull = (value) => value === null || isText(value);
const isPositive = (value) => Number.isInteger(value) && value > 0;
const isTextMap = (value) => value.constructor === Object && Object.values(value).every(isText);
const isContext = ({ endpoints, routes, options }) => endpoints.length === 0 && isTextMap(routes) && isTextMap(options);

const values = new Map();
const leases = new Map();
const watches = new Map();
let lastToken = 0;

const send = (message) => console.log(JSON.stringify({ fencepost: 1, ...message }));

function change(key, value) {
  if (value === null) values.delete(key);
  else values.set(key, value);
  for (const [watch, prefix] of watches) if (key.startsWith(prefix)) send({ watch, key, value });
  return true;
}

const ownerOf = (key, now) => (leases.get(key)?.until > now ? leases.get(key).owner : null);

const store = {
  get: (key) => values.get(key) ?? null,
  put: (key, value) => void change(key, value),
  putIfAbsent: (key, value) => !values.has(key) && change(key, value),
  tryAcquire: (key, expected, next) => store.get(key) === expected && change(key, next),
  delete: (key) => values.has(key) && change(key, null),
  getWithPrefix: (prefix) => Object.fromEntries([...values].filter(([key]) => key.startsWith(prefix))),
  acquire(key, owner, ttlMs, now) {
    if (ownerOf(key, now) !== null) return null;
    leases.set(key, { owner, until: now + ttlMs });
    return { token: `1:${++lastToken}` };
  },
  heartbeat(key, owner, ttlMs, now) {
    if (ownerOf(key, now) !== owner) return false;
    leases.set(key, { owner, until: now + ttlMs });
    return true;
  },
  release(key, owner, now) {
    if (ownerOf(key, now) === owner) leases.delete(key);
  },
};

const parameters = {
  start: [isContext],
  get: [isText],
  put: [isText, isText],
  putIfAbsent: [isText, isText],
  tryAcquire: [isText, isTextOrNull, isText],
  delete: [isText],
  getWithPrefix: [isText],
  acquire: [isText, isText, isPositive],
  heartbeat: [isText, isText, isPositive],
  release: [isText, isText],
  watch: [isText],
  unwatch: [(id) => watches.has(id)],
  close: [],
};

let options;
let applied = 0;

/** Applies the calls that are new in the file, and answers the result of this process's call `id`. */
function catchUp(id) {
  const unread = readFileSync(options.file).subarray(applied);
  const whole = unread.subarray(0, unread.lastIndexOf('\n') + 1);
  applied += whole.length;
  let own;
  for (const line of whole.toString().split('\n').slice(0, -1)) {
    const call = JSON.parse(line);
    const result = store[call.method]?.(...call.args, call.now);
    if (call.pid === process.pid && call.id === id) own = result;
  }
  return own;
}

function replyTo({ id, method, args }) {
  if (method === 'start') options = args[0].options;
  if (['put', 'putIfAbsent', 'tryAcquire', 'delete'].includes(method)) {
    if (options.writes === 'refused') return { error: 'not connected', notApplied: true };
    if (options.writes === 'lost') return { error: 'timed out' };
  }

  appendFileSync(options.file, `${JSON.stringify({ pid: process.pid, id, method, args, now: Date.now() })}\n`);
  const result = catchUp(id);
  if (method === 'start') return { result: { methods: [...Object.keys(store), 'watch', 'close'] } };
  if (method === 'watch') watches.set(id, args[0]);
  if (method === 'unwatch') watches.delete(args[0]);
  return method.endsWith('watch') ? { result: null } : { result };
}

console.log('A line that is no message goes to the log.');
const polling = setInterval(() => watches.size > 0 && catchUp(), 10);
const ids = new Set();
for await (const line of createInterface({ input: process.stdin })) {
  const call = JSON.parse(line);
  assert.equal(call.fencepost, 1, line);
  assert.equal(call.method === 'start', ids.size === 0, line);
  assert.ok(Number.isInteger(call.id) && !ids.has(call.id), line);
  assert.equal(call.args.length, parameters[call.method].length, line);
  assert.ok(
    parameters[call.method].every((fits, position) => fits(call.args[position])),
    line,
  );
  ids.add(call.id);
  send({ id: call.id, ...replyTo(call) });
}
clearInterval(polling);
