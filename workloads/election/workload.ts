// Clients campaign for keys. A leader is asked many times a lease whether it still leads, and works after each yes. The
// history thus records what the application believes, whatever the library does in the background.
import fc from 'fast-check';
import { election as judge } from '../../checker/guarantees/election/judge.ts';
import { Resource } from '../resource.ts';
import type { Workload } from '../workload.ts';
import { soundElector } from './elector.ts';
import { expectedMs } from './estimate.ts';
import { type Options, options } from './options.ts';
import { scenarioOf, searchPlan, tasksOf } from './plans.ts';
import { Rounds } from './rounds.ts';
import { type Steps, steps } from './script.ts';
import { EpisodeSearch } from './search.ts';

export const election: Workload<Options, Steps> = {
  name: 'election',
  judge,
  options,
  clients: {
    count: { usual: 5, least: 2, most: 100 },
    further: ({ permits = 1 }) => permits - 1,
    can: ['crash', 'move-clock'],
    elector: ({ store, clock, options: settings }) => soundElector(store, clock, options.parse(settings)),
  },
  faults: {},
  episodes: { clients: 3, steps, search: searchPlan, again: scenarioOf },
  unsupported({ campaign, leads, resign }) {
    if (!campaign || !resign) return [...judge.guarantees];
    return leads ? [] : ['loss-noticed', 'keeps-lead'];
  },
  pace(chosen, request) {
    const timing = { ...request.timing, takeoverMs: chosen['takeover-ms'] ?? request.timing.takeoverMs };
    return {
      timing,
      durationSeconds: Math.ceil(expectedMs({ ...request, timing }, chosen.keys) / 1000),
      callsPerSecond: 200 + (100_000 * request.clients) / timing.ttlMs,
    };
  },
  plan: () => fc.constant(null),
  async run(plan, context, chosen) {
    const { clients, recoveryMs, timing, control } = context;
    const { ttlMs, takeoverMs } = timing;
    const { 'work-ms': workMs, permits } = chosen;
    const setting = { context, options: chosen, resource: new Resource(), leaseMs: Math.max(ttlMs, takeoverMs ?? 0) };
    const episodes = plan?.search ?? tasksOf(plan, control, clients.length, chosen);
    const search = episodes && new EpisodeSearch(setting, episodes);
    const { kinds } = control;
    const names = Object.fromEntries(clients.map(({ name }, at) => [name, kinds[at % kinds.length]]));
    clients[0].log({
      f: 'bounds',
      key: 'k0',
      value: {
        recoveryMs,
        ...(kinds.length > 1 && { names }),
        ...(takeoverMs && { takeoverMs }),
        ...(workMs && { workMs }),
        ...(permits && { permits }),
      },
    });
    const planned = await (search ?? new Rounds(setting)).run();
    clients[0].log({ f: 'end', key: 'k0', value: planned === undefined ? null : { planned } });
  },
};
