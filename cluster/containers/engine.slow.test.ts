import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fencepost, scratch } from '../../testing/cli.ts';

/** The environment of a user whose engine's socket has `handler` behind it, or is not there. */
async function engineWith(handler) {
  const path = join(scratch(), 'docker.sock');
  if (handler) {
    const server = createServer(handler);
    await once(server.listen(path), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
  }
  return { env: { DOCKER_HOST: `unix://${path}`, TESTCONTAINERS_HOST_OVERRIDE: 'localhost' } };
}

const small = (_, response) => response.end(JSON.stringify({ OSType: 'linux', MemTotal: 2 * 2 ** 30 }));

test.for([
  ['no engine', undefined, /a Docker engine, but at unix:.*there is no such socket \(start Docker/],
  ['an engine that hangs', () => {}, /it gave no answer within 4 s/],
  ['an engine with too little memory', small, /2\.8 GiB of memory for 3 nodes, where the engine has 2\.0 GiB/],
])('%s is exit 2', async ([, handler, message]) => {
  const flags = ['--backend', 'nacos', '--nodes', '3', '--host', 'containers', '--out', scratch()];
  const { stderr, exitCode } = await fencepost(['run', ...flags], await engineWith(handler));
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(2);
});

test('doctor warns of an engine that has memory for one node but not for three', async () => {
  const { stdout } = await fencepost(['doctor'], await engineWith(small));
  expect(stdout).toMatch(
    /✓ nacos on the containers host\n.*for 3 nodes, where the engine has 2\.0 GiB: use fewer nodes/,
  );
});
