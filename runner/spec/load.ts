import { ClientHost } from '../../cluster/client-host/host.ts';
import type { Driver } from '../../clients/driver.ts';
import type { ClientSpec } from '../../clients/spec.ts';
import { realClock } from '../../cluster/clock.ts';
import { accessOf } from '../../cluster/external/access.ts';
import { rejectUnusable } from '../../cluster/external/adapter-access.ts';
import { useExternalCluster } from '../../cluster/external/testbed.ts';
import { hosts } from '../../cluster/hosts.ts';
import { launch } from '../../cluster/servers/testbed.ts';
import { memory } from '../../cluster/simulated/backend.ts';
import { noLink, type RunContext, type Testbed } from '../../cluster/testbed.ts';
import { needsAbility } from '../../nemesis/choose.ts';
import { addSecretsIn } from '../../secrets/mask.ts';
import { withoutSecrets, withSecrets } from '../../secrets/placeholders.ts';
import { readLibrary } from '../libraries/manifest.ts';
import { rejectOldServer } from '../libraries/server.ts';
import { built, unobserved } from '../libraries/cache.ts';
import { driversOf } from './drivers.ts';
import { named } from './names.ts';
import type { RunRequest } from './request.ts';
import { resolveBackend } from './resolve/backend.ts';
import type { RunSpec } from './run-spec.ts';

/** A spec without its secrets, and the way to its store and its clients, which have them. */
export interface LoadedSpec {
  spec: RunSpec;
  drivers: readonly Driver[];
  open(this: void, context: RunContext, seed: number): Promise<Testbed>;
}

/** What a request may hold and a spec cannot: a function, and a password. */
export type Unsaved = Pick<RunRequest, 'adapter' | 'endpoint' | 'user'>;

const loginOf = async ({ code }: ClientSpec) =>
  code.kind === 'library' ? { library: { name: code.name, logsIn: (await readLibrary(code.name))['logs-in'] } } : {};

async function loadStore(
  { store, settings, workloads, chosen, clients }: RunSpec,
  unsaved: Unsaved,
): Promise<LoadedSpec['open']> {
  const { host, nodes, timing } = store;
  if (host === 'simulation') {
    const { simulate } = await import('../../cluster/simulated/testbed.ts');
    const options = memory.options.parse(store.options);
    return async (_, seed) => simulate(nodes, options, seed);
  }
  if (host === 'external' && !store.access) {
    return async ({ note }) => ({
      host,
      server: "the adapter's own store",
      timing,
      async connect(client) {
        const own = new ClientHost(client, note);
        return { store: {}, link: noLink, host: own, close: () => own.close() };
      },
      time: (work) => work(realClock()),
      close: async () => {},
    });
  }
  const backend = { ...(await resolveBackend(store.backendFlag, settings, store.file)).backend, timing: () => timing };
  const options = backend.options.parse(store.options);
  if (store.access) {
    const { endpoint = store.access.endpoint, user = store.access.user } = unsaved;
    const access = accessOf({ ...store.access, endpoint, user }, backend.remote!);
    const adapters = await Promise.all(clients.filter(({ code }) => code.kind !== 'built-in').map(loginOf));
    for (const adapter of adapters) rejectUnusable(adapter, access, backend.remote!);
    return (context) =>
      useExternalCluster(
        { ...backend, remote: backend.remote! },
        options,
        access,
        adapters.at(0),
        context,
        store.allow,
      );
  }
  const movableClocks = workloads.some(({ faults, unaffected }) => needsAbility('server-clocks', faults, unaffected));
  return async (context) => {
    if (!chosen.includes('host')) context.note(`${backend.name} runs on the ${host} host`);
    context.progress(`starting ${backend.name} on the ${host} host`);
    const testbed = await launch({
      host: named('host', hosts, host),
      backend,
      options,
      nodes,
      allow: store.allow,
      movableClocks,
      ...context,
    });
    addSecretsIn(testbed.adapterOptions ?? {});
    return testbed;
  };
}

/** `spec` has a placeholder for each secret, and may be saved. `live` has the secrets, from the environment if need be. */
function separateSecrets(given: RunSpec): Record<'spec' | 'live', RunSpec> {
  // These steer the run itself, so they stay as they are.
  const {
    workloads: _workloads,
    scenario: _scenario,
    expectations: _expectations,
    out: _out,
    settings,
    ...rest
  } = given;
  // The settings come first, so that the secret of `--set password` has the plainest name.
  const texts = { settings, ...rest };
  const filled = withSecrets(texts, process.env);
  addSecretsIn(filled);
  return { spec: { ...given, ...withoutSecrets(texts, process.env).data }, live: { ...given, ...filled } };
}

/** Finds the code that a spec names. It applies no default, so a saved spec means today what it meant then. */
export async function load(given: RunSpec, unsaved: Unsaved = {}, observer = unobserved): Promise<LoadedSpec> {
  const { spec, live } = separateSecrets(given);
  const openStore = await loadStore(live, unsaved);
  const open: LoadedSpec['open'] = async (context, seed) => {
    const testbed = await openStore(context, seed);
    for (const { code } of live.clients) {
      if (code.kind === 'library') await rejectOldServer(await readLibrary(code.name), testbed);
    }
    return testbed;
  };
  const drivers = await driversOf(live.clients, live.store, unsaved, (release) => built(release, observer));
  return { spec, drivers, open };
}
