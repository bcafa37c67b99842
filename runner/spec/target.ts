import type { z } from 'zod';
import type { Backend } from '../../adapters/backend.ts';
import { backends } from '../../adapters/backends.ts';
import { memory } from '../../cluster/simulated/backend.ts';
import type { Fault } from '../../nemesis/fault.ts';
import type { Workload } from '../../workloads/workload.ts';
import { adapterSubject } from './adapter-target.ts';
import { defaults } from './defaults.ts';
import { external, rejectStrayEndpointFlags } from './external.ts';
import { chooseHost, hosts } from '../../cluster/hosts.ts';
import { launch } from '../../cluster/servers/testbed.ts';
import { anyOf, named, parseSettings, type RunRequest } from './request.ts';
import type { RunContext, Testbed } from '../../cluster/testbed.ts';

/** What is under test: a store, a client, and the place where they run. */
export interface Target {
  backend: string;
  nodes: number;
  options: z.ZodObject;
  /** The flags that choose this target, for the command that repeats a run. */
  flags: string[];
  /** Why a fault cannot strike here, if it cannot. */
  whyUnsupported(fault: Fault): string | undefined;
  /** Whether one testbed serves all the runs, several at a time. If not, each run gets one of its own. */
  shared: boolean;
  open(context: RunContext, seed: number): Promise<Testbed>;
}

/** What every cluster that we start has in common, real or simulated. */
function ourCluster({ name, sizes, options }: Pick<Backend, 'name' | 'sizes' | 'options'>, request: RunRequest) {
  const nodes = request.nodes ?? sizes[0];
  if (!sizes.includes(nodes)) throw new Error(`${name} runs with --nodes ${anyOf(sizes.toSorted((a, b) => a - b))}`);
  return {
    backend: name,
    nodes,
    options,
    flags: ['--backend', name, ...(nodes === sizes[0] ? [] : ['--nodes', String(nodes)])],
    whyUnsupported: ({ strikes }: Fault) =>
      strikes === 'network' && nodes === 1 ? 'one node has no network to cut, so use --nodes 3' : undefined,
  };
}

function simulated(request: RunRequest): Target {
  if (request.host !== defaults.host) throw new Error('memory is simulated and needs no --host; add a real --backend');
  const cluster = ourCluster(memory, request);
  const options = parseSettings(memory.options, request);
  const open: Target['open'] = async (_, seed) =>
    (await import('../../cluster/simulated/testbed.ts')).simulate(cluster.nodes, options, seed);
  return { ...cluster, shared: false, open };
}

async function live(backend: Backend, request: RunRequest): Promise<Target> {
  if (request.endpoint) return external(backend, request);
  const cluster = ourCluster(backend, request);
  const options = parseSettings(backend.options, request);
  const host = await chooseHost(
    request.host === 'auto' ? hosts : [named('host', hosts, request.host)],
    backend.name,
    backend.recipe(options, cluster.nodes),
    cluster.nodes,
  );
  return {
    ...cluster,
    flags: [...cluster.flags, ...(request.host === 'auto' ? [] : ['--host', host.name])],
    shared: true,
    open(context) {
      if (request.host === 'auto') context.note(`${backend.name} runs on the ${host.name} host`);
      context.progress(`starting ${backend.name} on the ${host.name} host`);
      return launch({ host, backend, options, nodes: cluster.nodes, ...context });
    },
  };
}

/** A bug that needs a flaw of the store gets it from the simulation, unless the user has set that option. */
export function withStoreFlaws(request: RunRequest, { storeFlaws }: Workload): RunRequest {
  const { bug = '', adapter, adapterCommand, backend = defaults.backend, settings } = request;
  const simulates = backend === memory.name && adapter === undefined && adapterCommand === undefined;
  return simulates ? { ...request, settings: { ...storeFlaws?.[bug], ...settings } } : request;
}

export async function targetOf(request: RunRequest): Promise<Target> {
  rejectStrayEndpointFlags(request);
  if (request.adapter !== undefined || request.adapterCommand !== undefined) {
    return adapterSubject(request, (backend) => live(backend, request));
  }
  const backend = named('backend', [memory, ...backends], request.backend ?? defaults.backend);
  return 'recipe' in backend ? live(backend, request) : simulated(request);
}
