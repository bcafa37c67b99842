import type { z } from 'zod';
import type { Backend } from '../adapters/backend.ts';
import { backends } from '../adapters/backends.ts';
import { memory } from '../adapters/memory/backend.ts';
import type { Fault } from '../nemesis/fault.ts';
import type { Workload } from '../workloads/workload.ts';
import { adapterSubject } from './adapter-subject.ts';
import { defaults } from './defaults.ts';
import { external, rejectStrayEndpointFlags } from './external/subject.ts';
import { chooseHost } from './live/hosts.ts';
import type { Log } from './live/cluster.ts';
import { launch } from './live/testbed.ts';
import { anyOf, named, parseSettings, type RunRequest } from './request.ts';
import type { Testbed } from './testbed.ts';

/** What is under test: a store, a client, and the place where they run. */
export interface Subject {
  backend: string;
  nodes: number;
  options: z.ZodObject;
  /** The flags that choose this subject, for the command that repeats a run. */
  flags: string[];
  /** Why a fault cannot strike here, if it cannot. */
  immunity(fault: Fault): string | undefined;
  /** Whether one testbed serves all the runs, several at a time. If not, each run gets one of its own. */
  shared: boolean;
  open(surroundings: Surroundings, seed: number): Promise<Testbed>;
}

export interface Surroundings {
  log: Log;
  progress(this: void, text: string): void;
  note(this: void, text: string): void;
  interrupted: AbortSignal;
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
    immunity: ({ strikes }: Fault) =>
      strikes === 'network' && nodes === 1 ? 'one node has no network to cut, so use --nodes 3' : undefined,
  };
}

function simulated(request: RunRequest): Subject {
  if (request.host !== defaults.host) throw new Error('memory is simulated and needs no --host; add a real --backend');
  const cluster = ourCluster(memory, request);
  const options = parseSettings(memory.options, request);
  const open: Subject['open'] = async (_, seed) =>
    (await import('./simulation.ts')).simulate(cluster.nodes, options, seed);
  return { ...cluster, shared: false, open };
}

async function live(backend: Backend, request: RunRequest): Promise<Subject> {
  if (request.endpoint) return external(backend, request);
  const cluster = ourCluster(backend, request);
  const options = parseSettings(backend.options, request);
  const host = await chooseHost(request.host, backend.name, backend.recipe(options, cluster.nodes), cluster.nodes);
  return {
    ...cluster,
    flags: [...cluster.flags, ...(request.host === 'auto' ? [] : ['--host', host.name])],
    shared: true,
    open(surroundings) {
      if (request.host === 'auto') surroundings.note(`${backend.name} runs on the ${host.name} host`);
      surroundings.progress(`starting ${backend.name} on the ${host.name} host`);
      return launch({ host, backend, options, nodes: cluster.nodes, ...surroundings });
    },
  };
}

/** A bug that needs a flaw of the store gets it from the simulation, unless the user has set that option. */
export function withQuirks(request: RunRequest, { quirks }: Workload): RunRequest {
  const { bug = '', adapter, adapterCommand, backend = defaults.backend, settings } = request;
  const simulates = backend === memory.name && adapter === undefined && adapterCommand === undefined;
  return simulates ? { ...request, settings: { ...quirks?.[bug], ...settings } } : request;
}

export async function subjectOf(request: RunRequest): Promise<Subject> {
  rejectStrayEndpointFlags(request);
  if (request.adapter !== undefined || request.adapterCommand !== undefined) {
    return adapterSubject(request, (backend) => live(backend, request));
  }
  const backend = named('backend', [memory, ...backends], request.backend ?? defaults.backend);
  return 'recipe' in backend ? live(backend, request) : simulated(request);
}
