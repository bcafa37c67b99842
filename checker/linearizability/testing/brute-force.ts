// The definition of linearizability, with no cleverness and no code from the checker. A step gets the state, the call
// and its return (none if unknown), and gives the next state, several as `anyOf`, or undefined.

export const steps = {
  'cas-register'(state = null, { f, value }, end) {
    if (end?.type === 'fail') return state === value[0] ? undefined : state;
    if (f === 'read') return !end || end.value === state ? state : undefined;
    return f === 'write' ? value : state === value[0] ? value[1] : undefined;
  },
  mutex: (held = false, { f }) => (f === 'acquire' ? (held ? undefined : true) : held ? false : undefined),
  kv(state = '', { f, value }, end) {
    if (f === 'get') return !end || end.value === state ? state : undefined;
    return f === 'put' ? value : state + value;
  },
  'multi-register'(state = [null, null], call, end) {
    const next = [...state];
    for (const [f, register, value] of (end ?? call).value) {
      if (f === 'write') next[register] = value;
      else if (end && next[register] !== value) return undefined;
    }
    return next;
  },
  queue: (items = [], { f, value }, end) =>
    f === 'enqueue' ? [...items, value] : !end || end.value === (items[0] ?? null) ? items.slice(1) : undefined,
  stack: (items = [], { f, value }, end) =>
    f === 'push' ? [value, ...items] : !end || end.value === (items[0] ?? null) ? items.slice(1) : undefined,
  'unordered-queue'(items = [], { f, value }, end) {
    if (f === 'enqueue') return [...items, value].sort((a, b) => a - b);
    if (!end) return { anyOf: items.map((_, at) => items.toSpliced(at, 1)) };
    if (end.value === null) return items.length === 0 ? items : undefined;
    return items.includes(end.value) ? items.toSpliced(items.indexOf(end.value), 1) : undefined;
  },
  set(items = [], { f, value }, end) {
    if (f === 'read') return !end || end.value.join() === items.join() ? items : undefined;
    const has = items.includes(value);
    if (typeof end?.value === 'boolean' && end.value !== (f === 'add' ? !has : has)) return undefined;
    const others = items.filter((item) => item !== value);
    return f === 'add' ? [...others, value].sort((a, b) => a - b) : f === 'remove' ? others : items;
  },
  counter: (count = 0, { f, value }, end) =>
    f === 'add' ? count + value : !end || end.value === count ? count : undefined,
  // A transfer that would overdraw an account does nothing, so the order of transfers matters.
  bank(balances = [3, 3, 3], { f, value }, end) {
    if (f === 'read') return !end || end.value.join() === balances.join() ? balances : undefined;
    const [from, to, amount] = value;
    const moved = balances[from] < amount ? 0 : amount;
    return balances.map((balance, at) => balance + (at === to ? moved : 0) - (at === from ? moved : 0));
  },
  semaphore: (taken = 0, { f }) =>
    f === 'acquire' ? (taken < 2 ? taken + 1 : undefined) : taken > 0 ? taken - 1 : undefined,
  'reentrant-mutex'(holds = [], { f, value: { owner } }) {
    if (holds.some((holder) => holder !== owner)) return undefined;
    return f === 'acquire' ? [...holds, owner] : holds.length > 0 ? holds.slice(1) : undefined;
  },
  'fenced-mutex'([held, highest] = [false, 0], { f }, end) {
    if (held === (f === 'acquire')) return undefined;
    if (f === 'release' || !end) return [!held, highest];
    return end.value > highest ? [true, end.value] : undefined;
  },
};

/** Values that never come out of a queue or a stack are all alike. Trying each order of a dozen would fill the memory. */
function withUnseenAlike(events) {
  const isAddition = ({ f }) => f === 'enqueue' || f === 'push';
  const seen = new Set(events.filter((event) => !isAddition(event)).map(({ value }) => value));
  return events.map((event) => (isAddition(event) && !seen.has(event.value) ? { ...event, value: -1 } : event));
}

export function hasOrder(given, step) {
  const events = withUnseenAlike(given);
  const operations = events.flatMap((call, called) => {
    if (call.type !== 'invoke') return [];
    const returned = events.findIndex((event, at) => at > called && event.process === call.process);
    const end = events[returned];
    if (!end || end.type === 'info') return [{ call, called, returned: Infinity }];
    return end.type === 'ok' || end.error === 'mismatch' ? [{ call, called, end, returned }] : [];
  });
  const tried = new Set();
  function finishes(state, done) {
    const left = operations.filter((_, nth) => !(done & (1 << nth)));
    const due = Math.min(...left.map(({ returned }) => returned));
    if (due === Infinity) return true;
    const name = `${done} ${JSON.stringify(state)}`;
    if (tried.has(name)) return false;
    tried.add(name);
    return left.some((operation) => {
      const next = operation.called < due ? step(state, operation.call, operation.end) : undefined;
      const more = done | (1 << operations.indexOf(operation));
      return next !== undefined && (next?.anyOf ?? [next]).some((state) => finishes(state, more));
    });
  }
  return finishes(undefined, 0);
}

/** The call index of the operation at whose return the history first has no order. */
export function firstImpossible(events, step) {
  const end = events.findIndex(({ type }, at) => type !== 'invoke' && !hasOrder(events.slice(0, at + 1), step));
  return events.findLastIndex(({ process }, at) => at < end && process === events[end].process);
}
