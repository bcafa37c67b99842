import { parseEndpoints } from '../../../cluster/external/endpoints.ts';
import { memory } from '../../../cluster/simulated/backend.ts';
import { count } from '../../../results/render/wording.ts';
import { election } from '../../../workloads/election/workload.ts';
import { type Library, type Release, releaseNamed } from '../../libraries/manifest.ts';
import { rejectUnusableSettings, usualSettings } from '../../libraries/options.ts';
import { usualTtlMs } from '../../libraries/timing.ts';
import type { RunRequest } from '../request.ts';
import { type Settings, settingsIn } from '../settings.ts';
import { type NamedCode, valuesOf } from './adapter.ts';
import { backendNames, resolveBackend } from './backend.ts';
import type { Scenario } from './scenario.ts';

const sentinels = 3;

/** A user's backend file may start anything that speaks the library's protocol, unless it bears another store's name. */
async function rejectUnusableStore(library: Library, { backend, nodes, endpoint, set }: RunRequest): Promise<void> {
  const { name, run } = library;
  const most = library.sentinel && !endpoint ? sentinels : library['most-nodes'];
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

/** The settings of a release that are not its adapter's own, and so hold for the whole run. */
const runSettings = ({ library }: Release, settings: Settings): Settings =>
  Object.fromEntries(Object.entries(settings).filter(([key]) => !Object.hasOwn(library.options, key)));

/** Returns the request with the flags that `--library` stands for. Throws at what an adapter cannot use. */
export async function resolveLibraries(
  typed: RunRequest,
  scenario: Scenario | undefined,
): Promise<{ libraries: NamedCode[]; request: RunRequest }> {
  const releases = await Promise.all(valuesOf(typed.library).map(releaseNamed));
  if (releases.length === 0) return { libraries: [], request: typed };
  if ((typed.adapter ?? typed.adapterCommand) !== undefined)
    throw new Error('--library brings its own adapter; leave out --adapter and --adapter-command');
  const { name, run } = releases[0].library;
  const { backend = run.backend, workload = scenario?.workload ?? election.name } = typed;
  if (workload !== election.name) throw new Error(`the adapter of ${name} runs only ${election.name}, not ${workload}`);
  const other = releases.find(({ library }) => library.run.backend !== run.backend)?.library;
  if (other)
    throw new Error(
      `${name} uses ${run.backend} and ${other.name} uses ${other.run.backend}, so they cannot share a lock`,
    );
  const given = { ...scenario?.set, ...settingsIn(typed) };
  // Two libraries share the first one's TTL.
  const shared = { 'ttl-ms': String(usualTtlMs(releases[0].library)), ...given };
  const usual = releases.map((release) => usualSettings(release, shared, backend));
  const request = {
    ...typed,
    backend,
    workload,
    set: { ...runSettings(releases.at(-1)!, usual.at(-1)!), ...usual[0], ...given },
    nodes: typed.nodes ?? (backend === run.backend && !typed.endpoint ? run.nodes : undefined),
  };
  const libraries: NamedCode[] = [];
  for (const [at, release] of releases.entries()) {
    const { library, version } = release;
    const settings = { ...usual[at], ...runSettings(release, request.set), ...given };
    await rejectUnusableStore(library, request);
    rejectUnusableSettings(release, settings);
    const code = {
      kind: 'library',
      name: library.name,
      version,
      backend: run.backend,
      settings: usual[at],
      ownTtlMs: library.ttl?.ms,
    } as const;
    libraries.push({ name: `${library.name}@${version}`, code, settings });
  }
  return { libraries, request };
}
