import { z } from 'zod';
import type { Timing } from '../../../adapters/backend.ts';
import type { ClientSpec, LibraryCode } from '../../../clients/spec.ts';
import { pastFailover } from '../../../nemesis/fault.ts';
import type { RunRequest } from '../request.ts';
import { milliseconds, parseSettings, type Settings } from '../settings.ts';

export const adapterOptions = z.object({
  'startup-ms': milliseconds.default(30_000).describe('how long one client of the adapter may take to start'),
  'hang-ms': milliseconds.optional().describe('how long a call may stay open before the adapter is said to hang'),
});

function namedCode(
  { adapter, adapterCommand: command }: RunRequest,
  library?: LibraryCode,
): Pick<ClientSpec, 'name' | 'code'> {
  if (library) return { name: `${library.name}@${library.version}`, code: library };
  if (adapter !== undefined && command !== undefined) throw new Error('give --adapter or --adapter-command, not both');
  if (command !== undefined) return { name: command, code: { kind: 'command', command } };
  if (adapter === undefined) return { name: 'built-in', code: { kind: 'built-in' } };
  if (typeof adapter === 'string') return { name: adapter, code: { kind: 'module', path: adapter } };
  return { name: adapter.name || 'function', code: { kind: 'function' } };
}

/** The clients that a request asks for: the user's adapter, a library, or else Fencepost's own. */
export function resolveClients(
  request: RunRequest,
  settings: Settings,
  timing: Timing,
  library?: LibraryCode,
): ClientSpec[] {
  const options = parseSettings(adapterOptions, settings);
  // A schedule stretches a fault to less than twice its length.
  const hangMs = options['hang-ms'] ?? 2 * pastFailover(timing) + timing.failoverMs;
  return [{ ...namedCode(request, library), settings, limits: { startupMs: options['startup-ms'], hangMs } }];
}
