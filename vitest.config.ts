import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Tests that start real clusters need the machine to themselves.
    fileParallelism: false,
    // No test may find the engine of the machine that it runs on. Those that need one start their own.
    env: { DOCKER_HOST: 'unix:///nonexistent/docker.sock' },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
