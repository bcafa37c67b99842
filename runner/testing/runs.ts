import { onTestFinished } from 'vitest';
import { scratch } from '../../testing/cli.ts';
import { needs } from '../../testing/needs.ts';
import { defaults } from '../spec/defaults.ts';
import { namespaces } from '../../cluster/namespaces/host.ts';
import { runOn } from '../execute/run.ts';
import { targetOf } from '../spec/target.ts';

export const requestFor = (overrides = {}) => ({
  ...defaults,
  durationSeconds: undefined,
  settings: {},
  seed: 1,
  out: scratch(),
  ...overrides,
});

export const unobserved = {
  progress() {},
  note() {},
  finished() {},
  log() {},
  interrupted: new AbortController().signal,
};

/**
 * Runs a workload, on `memory` unless the request says otherwise, and answers `{ record, dir, history }`.
 * `alter(store, client)` may put a faulty adapter around each client's store.
 */
export async function runWorkload(workload, overrides = {}, alter = (store) => store) {
  const request = requestFor({ workload: workload.name, ...overrides });
  const target = await targetOf(request);
  async function open(...args) {
    const testbed = await target.open(...args);
    async function connect(client) {
      const sound = await testbed.connect(client);
      return { ...sound, store: alter(sound.store, client) };
    }
    return { ...testbed, connect };
  }
  let judged;
  await runOn({ ...target, open }, [workload], request, { ...unobserved, finished: (run) => (judged = run) });
  return { ...judged.run, history: judged.history };
}

/** Starts a cluster that lasts until the current test ends. `connect(n)` gives client n's `store` and `link`. */
export async function startCluster(overrides) {
  const testbed = await (await targetOf(requestFor(overrides))).open(unobserved, 1);
  const connections = [];
  onTestFinished(async () => {
    await Promise.all(connections.map((connection) => connection.close()));
    await testbed.close();
  });
  async function connect(client) {
    connections.push(await testbed.connect(client));
    return connections.at(-1);
  }
  return { ...testbed, connect };
}

/** For `beforeEach`: skips a test unless the backend's servers can start on the `namespaces` host. */
export async function needsServers(backend) {
  const missing = await namespaces.missing(backend.recipe(backend.options.parse({}), backend.sizes[0]));
  return needs(missing.map(({ what }) => what).join(' and '), missing.length === 0);
}
