import { configDefaults, defineConfig } from 'vitest/config';

/** These need a real server, a browser, a JVM or a package registry. */
const slow = '**/*.slow.test.ts';

const common = {
  // No test may find the engine of the machine that it runs on. Those that need one start their own.
  env: { DOCKER_HOST: 'unix:///nonexistent/docker.sock' },
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

export default defineConfig({
  test: {
    projects: [
      { test: { ...common, name: 'quick', exclude: [...configDefaults.exclude, slow], maxWorkers: '100%' } },
      // Tests that start real clusters need the machine to themselves.
      { test: { ...common, name: 'slow', include: [slow], fileParallelism: false, sequence: { groupOrder: 1 } } },
    ],
  },
});
