import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Tests that start real clusters need the machine to themselves.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
