const values = new Map();

export default () => ({
  get: async (key) => values.get(key) ?? null,
  tryAcquire: async (key, expected, next) => (values.get(key) ?? null) === expected && !!values.set(key, next),
});
