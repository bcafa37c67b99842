import type { Backend } from '../../adapters/backend.ts';
import { memory } from '../../cluster/simulated/backend.ts';
import { defaults } from './defaults.ts';
import { parseSettings, type RunRequest } from './request.ts';
import type { Target } from './target.ts';
import { accessOf } from '../../cluster/external/access.ts';
import { visit } from '../../cluster/external/testbed.ts';

/** Keeps a run from quietly going to another store than the one that the user meant. */
export function rejectStrayEndpointFlags({
  endpoint,
  backend = memory.name,
  user,
  passwordFile,
  cacert,
  cert,
  key,
}: RunRequest): void {
  if (endpoint && backend === memory.name) {
    throw new Error('--endpoint needs --backend etcd, redis or nacos, to say what listens there');
  }
  if (!endpoint && (user ?? passwordFile ?? cacert ?? cert ?? key) !== undefined) {
    throw new Error('--user, --password-file, --cacert, --cert and --key need --endpoint');
  }
}

/** A cluster that the user runs. Its clients come from `backend.connect`, and all else from `backend.remote`. */
export function external(backend: Backend, request: RunRequest): Target {
  if (!backend.remote) throw new Error(`${backend.name} cannot be used with --endpoint`);
  if (request.nodes !== undefined || request.host !== defaults.host) {
    throw new Error('--nodes and --host are for a cluster that Fencepost starts; leave them out with --endpoint');
  }
  const { name, remote } = backend;
  const options = parseSettings(backend.options, request);
  const { flags, ...access } = accessOf(request, remote);
  return {
    backend: name,
    nodes: access.endpoints.length,
    options: backend.options,
    flags: ['--backend', name, ...flags],
    whyUnsupported: ({ strikes }) =>
      strikes === 'network' || strikes === 'servers'
        ? 'Fencepost never disturbs the servers behind --endpoint, so choose client-pause, client-cut or lost-reply'
        : undefined,
    shared: true,
    open: (context) => visit({ ...backend, remote }, options, access, context),
  };
}
