import type { LibraryCode } from '../../../clients/spec.ts';
import { parseEndpoints } from '../../../cluster/external/endpoints.ts';
import { memory } from '../../../cluster/simulated/backend.ts';
import { count } from '../../../results/render/wording.ts';
import { election } from '../../../workloads/election/workload.ts';
import { type Library, releaseNamed } from '../../libraries/manifest.ts';
import { rejectUnusableSettings, usualSettings } from '../../libraries/options.ts';
import type { RunRequest } from '../request.ts';
import { settingsIn } from '../settings.ts';
import { backendNames, resolveBackend } from './backend.ts';
import type { Scenario } from './scenario.ts';

/** A user's backend file may start anything that speaks the library's protocol, unless it bears another store's name. */
async function rejectUnusableStore(library: Library, { backend, nodes, endpoint, set }: RunRequest): Promise<void> {
  const { name, run, 'most-nodes': most } = library;
  const { name: store, remote } =
    backend === memory.name ? { ...memory, remote: undefined } : (await resolveBackend(backend!, {})).backend;
  if (store !== run.backend && backendNames.includes(store)) {
    throw new Error(`${name} is a client of ${run.backend}, and cannot use ${store}; leave out --backend`);
  }
  const absent = endpoint && library['endpoint-needs'].find((key) => set?.[key] === undefined);
  if (absent) throw new Error(`with --endpoint, the adapter of ${name} needs --set ${absent}=…`);
  const servers = endpoint && remote ? parseEndpoints(endpoint, remote).length : (nodes ?? 1);
  if (servers > most && (endpoint || backend === run.backend)) {
    const remedy = endpoint ? 'give --endpoint no more' : 'leave out --nodes';
    throw new Error(`the adapter of ${name} can use ${count(most, 'server')}, not ${servers}; ${remedy}`);
  }
}

/** Returns the request with the flags that `--library` stands for. Throws at what its adapter cannot use. */
export async function resolveLibrary(
  typed: RunRequest,
  scenario: Scenario | undefined,
): Promise<{ library?: LibraryCode; request: RunRequest }> {
  if (typed.library === undefined) return { request: typed };
  if ((typed.adapter ?? typed.adapterCommand) !== undefined)
    throw new Error('--library brings its own adapter; leave out --adapter and --adapter-command');
  const release = await releaseNamed(typed.library);
  const { name, run } = release.library;
  const { backend = run.backend, workload = scenario?.workload ?? election.name } = typed;
  if (workload !== election.name) throw new Error(`the adapter of ${name} runs only ${election.name}, not ${workload}`);
  const given = { ...scenario?.set, ...settingsIn(typed) };
  const usual = usualSettings(release, given, backend);
  const request = {
    ...typed,
    backend,
    workload,
    set: { ...usual, ...given },
    nodes: typed.nodes ?? (backend === run.backend && !typed.endpoint ? run.nodes : undefined),
  };
  await rejectUnusableStore(release.library, request);
  rejectUnusableSettings(release, request.set);
  return {
    library: { kind: 'library', name, version: release.version, backend: run.backend, settings: usual },
    request,
  };
}
