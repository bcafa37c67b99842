import { commandLaunchers, moduleLaunchers } from '../../clients/launchers.ts';
import { ClientHost } from '../../cluster/client-host/host.ts';
import { realClock } from '../../cluster/clock.ts';
import { accessOf } from '../../cluster/external/access.ts';
import { rejectUnusable } from '../../cluster/external/adapter-access.ts';
import { useExternalCluster } from '../../cluster/external/testbed.ts';
import { hosts } from '../../cluster/hosts.ts';
import { launch } from '../../cluster/servers/testbed.ts';
import { memory } from '../../cluster/simulated/backend.ts';
import type { RunContext, Testbed } from '../../cluster/testbed.ts';
import { noLink } from '../../nemesis/cluster.ts';
import { addSecretsIn } from '../../secrets/mask.ts';
import { withoutSecrets, withSecrets } from '../../secrets/placeholders.ts';
import { readLibrary } from '../libraries/manifest.ts';
import { named } from './names.ts';
import type { RunRequest } from './request.ts';
import { electorRemarkOf } from './resolve/adapter.ts';
import { resolveBackend } from './resolve/backend.ts';
import type { RunSpec } from './run-spec.ts';

/** A spec without its secrets, and the way to its store and its clients, which have them. */
export interface LoadedSpec {
  spec: RunSpec;
  open(this: void, context: RunContext, seed: number): Promise<Testbed>;
}

/** What a request may hold and a spec cannot: a function, and a password. */
export type Unsaved = Pick<RunRequest, 'adapter' | 'endpoint' | 'user'>;

async function loadStore(
  { store, settings, workloads, chosen, adapter, library }: RunSpec,
  unsaved: Unsaved,
): Promise<LoadedSpec['open']> {
  const { host, nodes, timing } = store;
  if (host === 'simulation') {
    const { simulate } = await import('../../cluster/simulated/testbed.ts');
    return async (_, seed) => simulate(nodes, memory.options.parse(store.options), seed);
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
    const logsIn = library && (await readLibrary(library.name))['logs-in'];
    const client = adapter && { library: library && { name: library.name, logsIn: logsIn! } };
    if (client) rejectUnusable(client, access, backend.remote!);
    return (context) => useExternalCluster({ ...backend, remote: backend.remote! }, options, access, client, context);
  }
  const faults = workloads.flatMap((workload) => workload.faults);
  return (context) => {
    if (!chosen.includes('host')) context.note(`${backend.name} runs on the ${host} host`);
    context.progress(`starting ${backend.name} on the ${host} host`);
    return launch({ host: named('host', hosts, host), backend, options, nodes, faults, ...context });
  };
}

/** `spec` has a placeholder for each secret, and may be saved. `live` has the secrets, from the environment if need be. */
function separateSecrets(given: RunSpec): Record<'spec' | 'live', RunSpec> {
  // These steer the run itself, so they stay as they are.
  const { workloads: _workloads, scenario: _scenario, expectations: _expectations, out: _out, ...texts } = given;
  const filled = withSecrets(texts, process.env);
  addSecretsIn(filled);
  return { spec: { ...given, ...withoutSecrets(texts, process.env).data }, live: { ...given, ...filled } };
}

/** Finds the code that a spec names. It applies no default, so a saved spec means today what it meant then. */
export async function load(given: RunSpec, unsaved: Unsaved = {}): Promise<LoadedSpec> {
  const { spec, live } = separateSecrets(given);
  const open = await loadStore(live, unsaved);
  const { adapter, settings } = live;
  if (!adapter) return { spec, open };
  const module = adapter.source ?? unsaved.adapter;
  if (module === undefined) throw new Error('the adapter of this run was a function, which only its program has');
  const launchers = adapter.kind === 'command' ? commandLaunchers(adapter.source!) : moduleLaunchers(module);
  const electorRemark = electorRemarkOf(adapter, spec.store);
  return {
    spec,
    open: async (context, seed) => ({
      ...(await open(context, seed)),
      adapter: { launchers, limits: adapter, settings, electorRemark, ...context },
    }),
  };
}
