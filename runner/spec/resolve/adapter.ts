import { z } from 'zod';
import type { Timing } from '../../../adapters/backend.ts';
import type { ClientSpec } from '../../../clients/spec.ts';
import { pastFailover } from '../../../nemesis/fault.ts';
import type { RunRequest } from '../request.ts';
import { milliseconds, parseSettings, type Settings } from '../settings.ts';

export const adapterOptions = z.object({
  'startup-ms': milliseconds.default(30_000).describe('how long one client of the adapter may take to start'),
  'hang-ms': milliseconds.optional().describe('how long a call may stay open before the adapter is said to hang'),
});

/** The values of a flag that a rollout gives twice. */
export const valuesOf = (given: string | readonly string[] | undefined): string[] => [given ?? []].flat();

/** Throws unless the code under test comes from one flag, in one version or two. */
export function rejectMixedCode({ adapter, adapterCommand, library, program }: RunRequest): void {
  const flags = {
    '--adapter': adapter,
    '--adapter-command': adapterCommand,
    '--library': library,
    '--program': program,
  };
  const [first, second] = Object.entries(flags).filter(([, value]) => value !== undefined);
  if (second) throw new Error(`give ${first[0]} or ${second[0]}, not both`);
  if (first && ![1, 2].includes([first[1]].flat().length))
    throw new Error(`give ${first[0]} once, or twice for a rollout`);
}

/** Code that has been read from a file or a manifest. */
export type NamedCode = Pick<ClientSpec, 'name' | 'code'> & Partial<Pick<ClientSpec, 'settings'>>;

function namedCode({ adapter, adapterCommand }: RunRequest): NamedCode[] {
  if (adapterCommand !== undefined)
    return valuesOf(adapterCommand).map((command) => ({ name: command, code: { kind: 'command', command } }));
  if (adapter === undefined) return [{ name: 'built-in', code: { kind: 'built-in' } }];
  if (typeof adapter === 'string') return [{ name: adapter, code: { kind: 'module', path: adapter } }];
  return [{ name: adapter.name || 'function', code: { kind: 'function' } }];
}

/** The clients that a request asks for: the user's adapter, those `found` for its libraries or programs, or else Fencepost's own. */
export function resolveClients(
  request: RunRequest,
  settings: Settings,
  timing: Timing,
  found: readonly NamedCode[] = [],
): ClientSpec[] {
  const options = parseSettings(adapterOptions, settings);
  // A schedule stretches a fault to less than twice its length.
  const hangMs = options['hang-ms'] ?? 2 * pastFailover(timing) + timing.failoverMs;
  const limits = { startupMs: options['startup-ms'], hangMs };
  return (found.length > 0 ? found : namedCode(request)).map((one) => ({
    ...one,
    settings: { ...settings, ...one.settings },
    limits,
  }));
}
