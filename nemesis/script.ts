import type { ScheduledFault } from './schedule.ts';
import type { Pattern } from './trigger.ts';

/** A time in TTLs suits every backend, and one in milliseconds only those whose timers it was written for. */
export type Length = { ttls: number } | { ms: number };

/** A fault that a workload or a scenario asks for, as opposed to one that chance deals. */
export interface ScriptedFault {
  fault: string;
  /** The rest before it, or before its trigger is set. */
  after?: Length;
  when?: Pattern;
  /** How long the trigger may take to fire. */
  within?: Length;
  /** The clients or the node to strike. By default, the client that fired the trigger, or else the fault's choice. */
  on?: string[];
  hold: Length;
}

export const millisecondsOf = (length: Length, ttlMs: number): number =>
  Math.round('ms' in length ? length.ms : length.ttls * ttlMs);

export function scheduleOf(cues: readonly ScriptedFault[], ttlMs: number): ScheduledFault[] {
  return cues.map(({ fault, after = { ms: 0 }, when, within = { ttls: 20 }, on, hold }) => ({
    fault,
    restMs: millisecondsOf(after, ttlMs),
    holdMs: millisecondsOf(hold, ttlMs),
    round: 0,
    offset: 0,
    pick: 0,
    ...(on && { targets: on }),
    ...(when && { trigger: { when, withinMs: millisecondsOf(within, ttlMs) } }),
  }));
}

/** How long turns take, without the waits for their triggers. */
export const lengthOf = (turns: readonly ScheduledFault[]): number =>
  turns.reduce((sum, { restMs, holdMs }) => sum + restMs + holdMs, 0);
