import type { LibraryCode } from '../../../clients/spec.ts';
import { election } from '../../../workloads/election/workload.ts';
import { releaseNamed } from '../../libraries/manifest.ts';
import { optionsOf } from '../../libraries/options.ts';
import type { RunRequest } from '../request.ts';
import type { Scenario } from './scenario.ts';
import { parseSettings, settingsIn } from '../settings.ts';

/** Returns the request with the flags that `--library` stands for. */
export async function resolveLibrary(
  typed: RunRequest,
  scenario: Scenario | undefined,
): Promise<{ library?: LibraryCode; request: RunRequest }> {
  if (typed.library === undefined) return { request: typed };
  if ((typed.adapter ?? typed.adapterCommand) !== undefined)
    throw new Error('--library brings its own adapter; leave out --adapter and --adapter-command');
  const release = await releaseNamed(typed.library);
  const { name, run } = release.library;
  const options = optionsOf(release.library);
  const usual = { ...run.set, ...options.parse({}) };
  const set = { ...usual, ...scenario?.set, ...settingsIn(typed) };
  parseSettings(options, set);
  const backend = typed.backend ?? run.backend;
  return {
    library: { kind: 'library', name, version: release.version, backend: run.backend, settings: usual },
    request: {
      ...typed,
      backend,
      set,
      workload: typed.workload ?? scenario?.workload ?? election.name,
      nodes: typed.nodes ?? (backend === run.backend && !typed.endpoint ? run.nodes : undefined),
      clients: typed.clients ?? scenario?.clients ?? run.clients,
    },
  };
}
