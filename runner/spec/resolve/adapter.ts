import { z } from 'zod';
import { pastFailover } from '../../../nemesis/fault.ts';
import type { RunRequest } from '../request.ts';
import type { AdapterSpec, StoreSpec } from '../run-spec.ts';
import { keysOf, parseSettings, type Settings } from '../settings.ts';
import type { ResolvedStore } from './store.ts';

const milliseconds = z.coerce.number().int().min(100).max(3_600_000);

export const adapterOptions = z.object({
  'startup-ms': milliseconds.default(30_000).describe('how long one client of the adapter may take to start'),
  'hang-ms': milliseconds.optional().describe('how long a call may stay open before the adapter is said to hang'),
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

export const electorRemarkOf = ({ kind }: AdapterSpec, { host }: StoreSpec): string | undefined =>
  kind === 'function' && host !== 'simulation' ? `Clients were not paused or crashed: ${noProcess}.` : undefined;

/** The user's adapter, and the store with that adapter as its client. `adapterKeys` are the settings that it may read. */
export function resolveAdapter(
  request: RunRequest,
  settings: Settings,
  store: ResolvedStore,
  adapterKeys: readonly string[],
): { adapter: AdapterSpec; store: ResolvedStore } {
  const source = sourceOf(request);
  if (source.kind === 'command' && store.spec.host === 'simulation') {
    throw new Error('memory is a simulation, which no command can reach; choose another --backend, or leave it out');
  }
  const options = parseSettings(adapterOptions, settings);
  const { timing } = store.spec;
  // A schedule stretches a fault to less than twice its length.
  const hangMs = options['hang-ms'] ?? 2 * pastFailover(timing) + timing.failoverMs;
  const adapter = { ...source, startupMs: options['startup-ms'], hangMs };
  const inCallersProcess = source.kind === 'function' && store.spec.host !== 'simulation';
  const cannotApplyToElectors = Object.fromEntries(processFaults.map((fault) => [fault, noProcess]));
  return {
    adapter,
    store: {
      ...store,
      faultFacts: { ...store.faultFacts, ...(inCallersProcess && { cannotApplyToElectors }) },
      settingKeys: [...store.settingKeys, ...keysOf(adapterOptions), ...adapterKeys],
    },
  };
}
