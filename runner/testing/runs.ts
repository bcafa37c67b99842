import { onTestFinished } from 'vitest';
import { namespaces } from '../../cluster/namespaces/host.ts';
import { scratch } from '../../testing/cli.ts';
import { needs } from '../../testing/needs.ts';
import { execute } from '../run/execute.ts';
import { load } from '../spec/load.ts';
import { resolve } from '../spec/resolve/resolve.ts';

/** A request with a fixed seed, into a folder that lasts until the current test ends. */
export const requestFor = ({ settings, durationSeconds, ...overrides } = {}) => ({
  set: settings,
  duration: durationSeconds,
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

/** A request's spec, with the way to its store. */
export const loadRequest = async (overrides) => load(await resolve(requestFor(overrides)), overrides);

/** Runs a request in this process, and returns the batch. */
export const runRequest = async (overrides, observer = {}) =>
  execute(await loadRequest(overrides), { ...unobserved, ...observer });

/**
 * Runs a workload, on `memory` unless the request says otherwise, and returns `{ record, dir, history }`,
 * unshrunk.
 * `alter(store, client)` may put a faulty adapter around each client's store.
 */
export async function runWorkload(workload, overrides = {}, alter = (store) => store) {
  const resolved = await loadRequest({ workload: workload.name, ...overrides });
  async function open(...args) {
    const testbed = await resolved.open(...args);
    async function connect(client, ...rest) {
      const sound = await testbed.connect(client, ...rest);
      return { ...sound, store: alter(sound.store, client) };
    }
    return { ...testbed, connect };
  }
  let judged;
  await execute(
    { ...resolved, spec: { ...resolved.spec, shrink: false }, open },
    { ...unobserved, finished: (run) => (judged = run) },
  );
  return { ...judged.run, history: judged.history };
}

/** Starts a cluster that lasts until the current test ends. `connect(n)` gives client n's `store` and `link`. */
export async function startCluster(overrides) {
  const testbed = await (await loadRequest(overrides)).open(unobserved, 1);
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
