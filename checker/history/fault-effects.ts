import type { Value } from './history.ts';

const effects = ['pause', 'crash', 'link', 'clock', 'servers'] as const;

/**
 * What a fault does. The first four touch only the clients among its targets: they freeze, they end, their messages are
 * delayed or lost, or their clocks are wrong. `servers` disturbs a server or the servers' network, and so every client.
 */
export type FaultEffect = (typeof effects)[number];

export interface FaultEffects {
  effect: FaultEffect;
  /**
   * Present where the history does not say, so that `servers` is a guess. Jepsen names clients after nodes, and this is
   * the effect that the fault may have had instead, if all its targets are names of clients.
   */
  effectOnClients?: FaultEffect;
}

/** The faults of clients in histories of format 1, whose marks have no `effect`. */
const ofFormat1 = new Map<string, FaultEffect>([
  ['client-pause', 'pause'],
  ['client-crash', 'crash'],
  ['client-shutdown', 'crash'],
  ['client-cut', 'link'],
  ['lost-reply', 'link'],
  ['slow-reply', 'link'],
  ['latency', 'link'],
  ['connection-reset', 'link'],
  ['clock-drift', 'clock'],
]);

const ofNodes = new Map<string, FaultEffect>([
  ['kill', 'crash'],
  ['pause', 'pause'],
  ['clock-jump', 'clock'],
]);

/** The effect that a mark states, or else the one that follows from the fault's name and targets. */
export function effectsOf(name: string, targets: readonly string[] = [], stated?: Value): FaultEffects {
  const effect = effects.find((known) => known === stated) ?? ofFormat1.get(name);
  if (effect) return { effect };
  const isOfOurClients = targets.length > 0 && targets.every((target) => /^c\d+$/.test(target));
  if (name === 'clock-jump' && isOfOurClients) return { effect: 'clock' };
  return { effect: 'servers', effectOnClients: ofNodes.get(name) ?? 'link' };
}
