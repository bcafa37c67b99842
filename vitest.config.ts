import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { configDefaults, defineConfig } from 'vitest/config';

function slowFilesIn(folder: string): string[] {
  return readdirSync(join(import.meta.dirname, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}${entry.name}`;
    const isOurs = !/^(\.|node_modules$|dist$|fencepost-runs$)/.test(entry.name);
    if (entry.isDirectory() && isOurs) return slowFilesIn(`${path}/`);
    return path.endsWith('.slow.test.ts') ? [path] : [];
  });
}

/** A test says what it needs, so as to be skipped without it. That also tells what it may run beside. */
function projectOf(file: string): string {
  const source = readFileSync(join(import.meta.dirname, file), 'utf8');
  const servers = /needsServers\((redis|etcd)\)|needs\('(redis|etcd)/;
  const heavy =
    /needsServers\((?!(redis|etcd)\))|needs\((?!')|needs\('(java|mvn|go|docker)|needsEngine|\.needed\b|useNacos\(/;
  if (heavy.test(source)) return 'alone';
  return servers.test(source) ? 'servers' : 'slow';
}

const common = {
  // No test may find the engine of the machine that it runs on. Those that need one start their own.
  env: { DOCKER_HOST: 'unix:///nonexistent/docker.sock' },
  setupFiles: ['testing/setup.ts'],
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

const quick = {
  ...common,
  name: 'quick',
  exclude: [...configDefaults.exclude, '**/*.slow.test.ts'],
  setupFiles: [...common.setupFiles, 'testing/quick-setup.ts'],
  // Loading the source anew for each file would take longer than the tests.
  isolate: false,
  maxWorkers: '100%',
};

/** They run one after the other, each with so many files at a time. */
const slowProjects = Object.entries({ slow: '100%', servers: 2, alone: 1 }).map(([name, maxWorkers], position) => ({
  ...common,
  name,
  include: slowFilesIn('').filter((file) => projectOf(file) === name),
  maxWorkers,
  sequence: { groupOrder: position + 1 },
}));

export default defineConfig({ test: { projects: [quick, ...slowProjects].map((test) => ({ test })) } });
