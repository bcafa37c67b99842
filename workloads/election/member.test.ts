import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Member, restartQueue } from './member.ts';

test('members that restart together are all killed at once, and start three at a time', async () => {
  const counts = { killed: 0, starting: 0, mostStarting: 0 };
  const client = {
    host() {},
    async startElector() {
      counts.mostStarting = Math.max(counts.mostStarting, ++counts.starting);
      await turn();
      counts.starting--;
      return { kill: async () => ++counts.killed > 0 };
    },
  };
  const members = Array.from({ length: 10 }, () => new Member(client, new AbortController().signal));
  const before = await Promise.all(members.map(({ running }) => running));
  counts.mostStarting = 0;

  const queue = restartQueue();
  const restarts = members.map((member) => member.restartInTurn(queue));
  expect(counts.killed).toBe(10);
  await Promise.all(restarts);
  expect(counts.mostStarting).toBe(3);
  for (const [at, member] of members.entries()) expect(await member.running).not.toBe(before[at]);
});
