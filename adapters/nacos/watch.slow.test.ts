import { expect, onTestFinished, test, vi } from 'vitest';
import { CacheLocked, configApi } from './config-api.ts';
import { watchPrefix } from './watch.ts';

// Nacos 2.5.0's reply while it copies a write to its cache. No real server gives it on demand.
const locked = { status: 409, body: 'requested file is being modified, please try later.\n' };
const cached = { status: 200, body: 'one' };
const listed = { status: 200, body: JSON.stringify({ pageItems: [{ dataId: 'k' }] }) };

/** Starts a watch on one key, whose cached reads `read` answers. Gives the values from which it starts. */
async function start(read) {
  const api = await configApi({ line: async () => 2, send: async ({ form }) => (form.search ? listed : read()) }, 'n');
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const follower = vi.fn(() => () => {});
  await watchPrefix(api, '', follower, expect.unreachable, watching.signal);
  return follower.mock.calls[0][0].latest;
}

test('a watch that starts while Nacos rewrites its cache waits for the value', async () => {
  const replies = [locked, locked, cached];
  expect(await start(() => replies.shift())).toEqual(new Map([['k', 'one']]));
});

test("a watch does not start on a cache that stays locked, and gives Nacos's answer", async () => {
  await expect(start(() => locked)).rejects.toThrow(
    new CacheLocked('HTTP 409: requested file is being modified, please try later.'),
  );
});

test('any other error ends the start of a watch at once', async () => {
  const replies = [{ status: 500, body: 'broken' }, cached];
  await expect(start(() => replies.shift())).rejects.toThrow('HTTP 500: broken');
});
