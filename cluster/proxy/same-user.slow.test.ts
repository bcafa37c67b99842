import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { needs } from '../../testing/needs.ts';
import { isFromThisUser } from './same-user.ts';

// With empty tables of sockets, only a connection that needs none can pass.
vi.mock('node:fs/promises', async (original) => ({ ...(await original()), readFile: async () => '' }));

beforeEach(needs('Linux', process.platform === 'linux'));

async function admits(dial) {
  const listener = createServer();
  onTestFinished(() => void listener.close());
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  dial(listener.address().port);
  const [socket] = await once(listener, 'connection');
  return isFromThisUser(socket).finally(() => socket.destroy());
}

test("this process's connection passes without the table of sockets, and another's does not", async () => {
  expect(await admits((port) => connect(port, '127.0.0.1'))).toBe(true);
  expect(await admits((port) => execa(process.execPath, ['-e', `net.connect(${port}, '127.0.0.1')`]))).toBe(false);
});
