// What `npm start` runs, on the simulated store: one episode that shows the bug of election.ts, and then a run of its fix.
import { spawnSync } from 'node:child_process';
import { join, relative } from 'node:path';

const pathOf = (file) => relative('.', join(import.meta.dirname, file));
const lock = ['--backend', 'memory', '--adapter', pathOf('election.ts')];

/** Ends the demo unless the run has the expected exit code. */
function show(introduction, flags, expected) {
  console.log(`\n${introduction}\n\n$ npx fencepost run ${flags.join(' ')}\n`);
  const { status } = spawnSync(process.execPath, [pathOf('../../dist/bin/fencepost.js'), 'run', ...flags], {
    stdio: 'inherit',
  });
  if (status === expected) return;
  console.error(`That run should have exited with ${expected}.`);
  process.exit(1);
}

const oneEpisode = ['--scenario', pathOf('late-reply.yaml'), '--seed', '1'];
show('1. This lock counts its lease from the reply. We make one reply late.', [...lock, ...oneEpisode], 1);

const fixed = ['--set', 'fixed=yes', '--workload', 'election', '--nemesis', 'slow-reply', '--seed', '1'];
show('2. The fix counts it from the request. We make each of its replies late in turn.', [...lock, ...fixed], 0);

console.log('\nThe bug gave two leaders, and the fix passed. README.md says how to test your own lock.');
