import { onTestFinished } from 'vitest';
import { scratch } from '../../testing/cli.ts';
import { needs } from '../../testing/needs.ts';
import { defaults } from '../defaults.ts';
import { namespaces } from '../namespaces/host.ts';
import { runOn } from '../run.ts';
import { subjectOf } from '../subject.ts';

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
  const subject = await subjectOf(request);
  async function open(...args) {
    const testbed = await subject.open(...args);
    async function seat(client) {
      const sound = await testbed.seat(client);
      return { ...sound, store: alter(sound.store, client) };
    }
    return { ...testbed, seat };
  }
  let judged;
  await runOn({ ...subject, open }, [workload], request, { ...unobserved, finished: (run) => (judged = run) });
  return { ...judged.run, history: judged.history };
}

/** Starts a cluster that lasts until the current test ends. `seat(n)` gives client n's `store` and `link`. */
export async function startCluster(overrides) {
  const testbed = await (await subjectOf(requestFor(overrides))).open(unobserved, 1);
  const seats = [];
  onTestFinished(async () => {
    await Promise.all(seats.map((seat) => seat.close()));
    await testbed.close();
  });
  async function seat(client) {
    seats.push(await testbed.seat(client));
    return seats.at(-1);
  }
  return { ...testbed, seat };
}

/** For `beforeEach`: skips a test unless the backend's servers can start on the `namespaces` host. */
export async function needsServers(backend) {
  const missing = await namespaces.missing(backend.recipe(backend.options.parse({}), backend.sizes[0]));
  return needs(missing.map(({ what }) => what).join(' and '), missing.length === 0);
}
