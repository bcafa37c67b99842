// The definition of linearizability, with no cleverness and no code from the checker. A step gets the state, the call
// and its return (none if unknown), and gives the next state or undefined.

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
};

export function hasOrder(events, step) {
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
      return next !== undefined && finishes(next, done | (1 << operations.indexOf(operation)));
    });
  }
  return finishes(undefined, 0);
}

/** The call index of the operation at whose return the history first has no order. */
export function firstImpossible(events, step) {
  const end = events.findIndex(({ type }, at) => type !== 'invoke' && !hasOrder(events.slice(0, at + 1), step));
  return events.findLastIndex(({ process }, at) => at < end && process === events[end].process);
}
