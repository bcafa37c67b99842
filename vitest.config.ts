import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { configDefaults, defineConfig } from 'vitest/config';

/** These need the build, a child process, a socket or the real clock. */
const slow = '**/*.slow.test.ts';

function slowFilesIn(folder: string): string[] {
  return readdirSync(join(import.meta.dirname, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}${entry.name}`;
    if (entry.isDirectory() && !/^(\.|node_modules$|dist$|fencepost-runs$)/.test(entry.name))
      return slowFilesIn(`${path}/`);
    return path.endsWith('.slow.test.ts') ? [path] : [];
  });
}

/** A test that starts a server, a browser or a compiler says that it needs one, so as to be skipped without it. */
const needsProgram = /\bneeds[A-Z(]|\.needed\b|\buseNacos\(/;
const alone = slowFilesIn('').filter((file) =>
  needsProgram.test(readFileSync(join(import.meta.dirname, file), 'utf8')),
);

const common = {
  // No test may find the engine of the machine that it runs on. Those that need one start their own.
  env: { DOCKER_HOST: 'unix:///nonexistent/docker.sock' },
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...common,
          name: 'quick',
          exclude: [...configDefaults.exclude, slow],
          setupFiles: 'testing/quick-setup.ts',
          // Loading the source anew for each file would take longer than the tests.
          isolate: false,
          maxWorkers: '100%',
        },
      },
      {
        test: {
          ...common,
          name: 'slow',
          include: [slow],
          exclude: [...configDefaults.exclude, ...alone],
          maxWorkers: '100%',
          sequence: { groupOrder: 1 },
        },
      },
      { test: { ...common, name: 'alone', include: alone, fileParallelism: false, sequence: { groupOrder: 2 } } },
    ],
  },
});
