// Runs before each file of quick tests, and keeps them quick.
import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import { Server } from 'node:net';
import { vi } from 'vitest';
import { forgetSecrets } from '../secrets/mask.ts';

const refuse = vi.hoisted(() => (what) => () => {
  throw new Error(`a test that ${what} belongs in a file named *.slow.test.ts`);
});

childProcess.ChildProcess.prototype.spawn = refuse('starts a process');
for (const name of ['spawnSync', 'execSync', 'execFileSync']) childProcess[name] = refuse('starts a process');
syncBuiltinESMExports();
Server.prototype.listen = refuse('listens on a socket');

vi.mock('../cluster/clock.ts', async (original) => ({ ...(await original()), realClock: refuse('runs in real time') }));

// Nothing is built, so a report has its data but no script and no styles.
vi.mock('../results/report/bundle.ts', () => ({ bundled: async () => '' }));

// Files share their worker's modules.
forgetSecrets();
