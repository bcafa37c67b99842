import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mergeRuns } from '../../results/gate/merge.ts';
import { judges } from '../catalogue.ts';
import { scratch } from '../../testing/cli.ts';
import { contract } from '../../workloads/contract/workload.ts';
import { resolve } from '../spec/resolve/resolve.ts';
import { loadRequest, requestFor, runRequest, runWorkload, unobserved } from '../testing/runs.ts';
import { execute } from './execute.ts';

test('a shard of one scenario does not stand in for that of another', async () => {
  const out = scratch();
  for (const index of [1, 2]) {
    const scenario = join(out, `${index}.yaml`);
    writeFileSync(scenario, 'workload: cas\nduration: 1s\nfaults: []\n');
    await runRequest({ scenario, runs: 2, shard: { index, count: 2 }, out });
  }
  expect((await mergeRuns([out], { judges })).gaps).toHaveLength(2);
});

test('a server that dies by itself is no failure to recover from a fault', async () => {
  const resolved = await loadRequest({
    workload: 'ownership',
    nemesis: ['client-pause'],
    durationSeconds: 3,
    clients: 2,
  });
  async function open(...args) {
    const testbed = await resolved.open(...args);
    async function settle() {
      for (const node of testbed.servers.nodes) await testbed.servers.kill(node);
      throw new Error('the server was ended by SIGKILL');
    }
    return { ...testbed, servers: { nodes: [], settle } };
  }
  const [{ record }] = (await execute({ ...resolved, open }, unobserved)).runs;
  expect(record).toMatchObject({ verdict: 'inconclusive', reasons: [expect.stringContaining('SIGKILL')] });
});

test('an adapter that mangles Unicode breaks a guarantee, and not the history', async () => {
  const mangled = (value) => value && Buffer.from(value, 'latin1').toString();
  const { record } = await runWorkload(contract, { nemesis: [] }, (store) => ({
    ...store,
    get: async (key) => mangled(await store.get(key)),
  }));
  expect(record.violations.map(({ guarantee }) => guarantee)).toContain('unicode');
});

test('a host is refused for the simulation', async () => {
  await expect(resolve(requestFor({ host: 'containers' }))).rejects.toThrow('memory is simulated and needs no --host');
});
