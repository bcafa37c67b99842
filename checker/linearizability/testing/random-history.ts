import { randomSource } from '../../../bench/make-history.mjs';
import { steps } from './brute-force.ts';

const collection = (add, remove, choose) => ({
  call: ({ pick, item }) => (pick([true, false]) ? { f: add, value: item() } : { f: remove, value: null }),
  answer: (items = [], { f }, { pick }) => (f === add ? {} : { value: choose(items, pick) ?? null }),
});

const lock = (model, value = () => null) => ({
  call: (tools) => ({ f: tools.pick(['acquire', 'release']), value: value(tools) }),
  answer: (state, call) => (steps[model](state, call) === undefined ? { type: 'fail' } : {}),
});

/** For each model: a random call, and the true answer to it in a state. */
const clients = {
  'cas-register': {
    call: ({ pick, fresh, old }) =>
      pick([
        { f: 'read', value: null },
        { f: 'write', value: fresh() },
        { f: 'cas', value: [old(), fresh()] },
      ]),
    answer: (state = null, { f, value }) =>
      f === 'cas' && state !== value[0] ? { type: 'fail', error: 'mismatch' } : f === 'read' ? { value: state } : {},
  },
  mutex: {
    call: ({ pick }) => ({ f: pick(['acquire', 'release']), value: null }),
    answer: (held = false, { f }) => (held === (f === 'acquire') ? { type: 'fail' } : {}),
  },
  kv: {
    call: ({ pick }) => ({ f: pick(['get', 'get', 'put', 'append', 'append']), value: pick(['a', 'b', 'ab', '']) }),
    answer: (state = '', { f }) => (f === 'get' ? { value: state } : {}),
  },
  'multi-register': {
    call: ({ pick, fresh }) => ({
      f: 'txn',
      value: pick([[0], [1], [0, 1], [1, 0]]).map((at) =>
        pick([
          ['read', at, null],
          ['write', at, fresh()],
        ]),
      ),
    }),
    answer: (state = [null, null], { value }) => ({
      value: value.map(([f, at, written]) => [f, at, f === 'read' ? state[at] : written]),
    }),
  },
  queue: collection('enqueue', 'dequeue', (items) => items[0]),
  stack: collection('push', 'pop', (items) => items[0]),
  'unordered-queue': collection('enqueue', 'dequeue', (items, pick) => pick(items)),
  set: {
    call({ pick, variant }) {
      const functions = [
        ['add', 'read'],
        ['add', 'read', 'contains'],
        ['add', 'remove', 'contains'],
        ['add', 'remove', 'read'],
      ];
      const f = pick(functions[variant]);
      return { f, value: f === 'read' ? null : pick([1, 2, 3, 4].slice(variant < 2 ? 0 : 2)) };
    },
    answer(items = [], { f, value }, { pick }) {
      if (f === 'read') return { value: pick([items, items, items, items.slice(1)]) };
      return f === 'contains' || pick([true, false]) ? { value: items.includes(value) !== (f === 'add') } : {};
    },
  },
  counter: {
    call: ({ pick, variant }) =>
      pick([
        { f: 'read', value: null },
        { f: 'add', value: pick([[1], [-2], [0, 1, 2, 3], [1, -1, 2]][variant]) },
      ]),
    answer: (count = 0, { f }) => (f === 'read' ? { value: count } : {}),
  },
  bank: {
    call({ pick, variant }) {
      const from = pick([0, 1, 2]);
      const transfer = { f: 'transfer', value: [from, (from + pick([1, 2])) % 3, pick(variant < 2 ? [1] : [1, 2])] };
      return pick([transfer, transfer, { f: 'read', value: null }]);
    },
    answer: (balances = [3, 3, 3], { f }) => (f === 'read' ? { value: balances } : {}),
  },
  semaphore: lock('semaphore'),
  'reentrant-mutex': lock('reentrant-mutex', ({ pick }) => ({ owner: pick(['a', 'a', 'b']) })),
  'fenced-mutex': {
    ...lock('fenced-mutex'),
    answer: ([held, highest] = [false, 0], { f }, { pick }) =>
      held === (f === 'acquire') ? { type: 'fail' } : held ? {} : { value: highest + pick([1, 2, 3]) },
  },
};

/**
 * Clients of a store that now and then answers from an old state. The seed also chooses how many clients there are,
 * whether values repeat, and how often outcomes are unknown. The store is right for the first `soundEvents` events.
 */
export function randomHistory(model, seed, longest = 14, soundEvents = 0) {
  const random = randomSource(Math.imul(seed, 0x9e3779b1));
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const [values, deletes] = [pick([2, 3, 4, Infinity, Infinity]), pick([0, 0.25])];
  const [unknowns, lies] = [pick([0, 0.15, 0.3, 0.5]), pick([0.15, 0.3, 0.6])];
  const states = [undefined];
  const written = [null];
  const tools = {
    pick,
    fresh() {
      const value = random() < deletes ? null : values === Infinity ? written.length : Math.floor(random() * values);
      written.push(value);
      return value;
    },
    item: () => (values === 2 ? pick([1, 2, 3]) : written.push(null)),
    variant: seed % 4,
    old: () => (random() < 0.7 ? (pick(states.slice(-2)) ?? null) : pick(written.slice(-6))),
  };

  function apply(call) {
    const mayErr = events.length >= soundEvents;
    const state = random() < lies && mayErr ? pick(states.slice(-4)) : states.at(-1);
    const answer = { ...call, type: 'ok', ...clients[model].answer(state, call, tools) };
    const next = answer.type === 'ok' ? steps[model](state, call, answer) : state;
    if (JSON.stringify(next) !== JSON.stringify(state) && !['read', 'get'].includes(call.f)) states.push(next);
    return random() < 0.04 && mayErr ? { ...call, type: 'fail' } : answer;
  }

  const slots = Array.from({ length: pick([1, 2, 3, 3, 4, 6]) }, (_, process) => ({ process, call: null, end: null }));
  const [events, late] = [[], []];
  for (let left = 3 + Math.floor(random() * (longest - 2)); left > 0 || slots.some(({ call }) => call);) {
    if (late.length > 0 && random() < 0.15) apply(late.shift());
    const slot = pick(slots);
    if (slot.end) {
      if (slot.end.type !== 'info' || random() < 0.7) events.push(slot.end);
      if (slot.end.type === 'info') slot.process += slots.length;
      slot.call = slot.end = null;
    } else if (slot.call) {
      const unknown = random() < unknowns;
      if (unknown && random() < 0.8) late.push(slot.call);
      slot.end = unknown ? { ...slot.call, type: 'info' } : apply(slot.call);
    } else if (left-- > 0) {
      slot.call = { process: slot.process, type: 'invoke', ...clients[model].call(tools) };
      events.push(slot.call);
    }
  }
  return events;
}
