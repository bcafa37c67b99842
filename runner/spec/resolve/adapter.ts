import { z } from 'zod';
import { commandLaunchers, moduleLaunchers } from '../../../clients/launchers.ts';
import { pastFailover } from '../../../nemesis/fault.ts';
import type { RunRequest } from '../request.ts';
import type { AdapterSpec } from '../run-spec.ts';
import { keysOf, parseSettings, type Settings } from '../settings.ts';
import type { ResolvedStore } from './store.ts';

const milliseconds = z.coerce.number().int().min(100).max(3_600_000);

const adapterOptions = z.object({
  'startup-ms': milliseconds.default(30_000).describe('how long one client of the adapter may take to start'),
  'hang-ms': milliseconds.optional().describe('how long a call may stay open before the adapter is said to hang'),
  'ttl-ms': milliseconds.optional().describe('the length of the leases that the workloads ask for'),
});

function sourceOf({ adapter, adapterCommand }: RunRequest): Pick<AdapterSpec, 'kind' | 'source'> {
  if (adapter === undefined) return { kind: 'command', source: adapterCommand };
  if (adapterCommand !== undefined) throw new Error('give --adapter or --adapter-command, not both');
  return typeof adapter === 'string' ? { kind: 'module', source: adapter } : { kind: 'function' };
}

/** The faults that need an elector to be a process, or to be in the simulation. */
const processFaults = ['client-pause', 'client-crash', 'clock-jump'];

const noProcess =
  "an elector that is given as a function runs in the caller's process, where it cannot be frozen, killed or given " +
  'another clock; give the path of its module instead';

/** The user's adapter, and the store with that adapter as its client. `adapterKeys` are the settings that it may read. */
export function resolveAdapter(
  request: RunRequest,
  settings: Settings,
  store: ResolvedStore,
  adapterKeys: readonly string[] = Object.keys(settings),
): { adapter: AdapterSpec; store: ResolvedStore } {
  const source = sourceOf(request);
  if (source.kind === 'command' && store.spec.host === 'simulation') {
    throw new Error('memory is a simulation, which no command can reach; choose another --backend, or leave it out');
  }
  const launchers =
    request.adapter === undefined ? commandLaunchers(request.adapterCommand!) : moduleLaunchers(request.adapter);
  const options = parseSettings(adapterOptions, settings);
  const timing = { ...store.spec.timing, ttlMs: options['ttl-ms'] ?? store.spec.timing.ttlMs };
  // A schedule stretches a fault to less than twice its length.
  const hangMs = options['hang-ms'] ?? 2 * pastFailover(timing) + timing.failoverMs;
  const adapter = { ...source, startupMs: options['startup-ms'], hangMs };
  const inCallersProcess = source.kind === 'function' && store.spec.host !== 'simulation';
  const cannotApplyToElectors = Object.fromEntries(processFaults.map((fault) => [fault, noProcess]));
  const electorRemark = inCallersProcess ? `Clients were not paused or crashed: ${noProcess}.` : undefined;
  return {
    adapter,
    store: {
      ...store,
      spec: { ...store.spec, timing },
      faultFacts: { ...store.faultFacts, ...(inCallersProcess && { cannotApplyToElectors }) },
      settingKeys: [...store.settingKeys, ...keysOf(adapterOptions), ...adapterKeys],
      open: async (context, ...rest) => ({
        ...(await store.open(context, ...rest)),
        adapter: { launchers, limits: adapter, settings, electorRemark, ...context },
      }),
    },
  };
}
