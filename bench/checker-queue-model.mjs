// A queue as a user would first write it, for measuring the general search.
const illegal = Symbol.for('fencepost.illegal');

export default {
  initial: [],
  step(items, { f, input, output, outcome }) {
    if (f === 'enqueue') return [...items, input];
    return outcome === 'info' || output === (items[0] ?? null) ? items.slice(1) : illegal;
  },
};
