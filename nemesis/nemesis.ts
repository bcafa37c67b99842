import type { Clock } from './clock.ts';
import type { Cluster } from './cluster.ts';
import { strikesServers } from './fault.ts';
import { faults } from './faults.ts';
import type { ScheduledFault } from './schedule.ts';
import type { Firing, Tripwire } from './trigger.ts';

/** What goes into the history. A fault lies wholly between its two marks. */
export type Mark =
  | { f: 'start'; fault: string; description: string }
  | { f: 'stop'; fault: string; description: string; landed: boolean };

export interface Nemesis {
  cluster: Cluster;
  clock: Clock;
  durationMs: number;
  /** Heals the current fault at once, and skips the rest. */
  interrupted: AbortSignal;
  mark(mark: Mark): void;
  tripwire: Tripwire;
  /** Says that a turn did not take place, and why. */
  missed(reason: string): void;
}

async function firingOf(
  { when, withinMs }: NonNullable<ScheduledFault['trigger']>,
  nemesis: Nemesis,
): Promise<Firing | undefined> {
  const { clock, tripwire, interrupted } = nemesis;
  const fired = new AbortController();
  const stop = (): void => fired.abort();
  let firing: Firing | undefined;
  tripwire.arm(when, (made) => {
    firing = made;
    stop();
  });
  interrupted.addEventListener('abort', stop);
  await clock.sleep(withinMs, fired.signal);
  interrupted.removeEventListener('abort', stop);
  tripwire.disarm();
  return firing;
}

/** Injects a turn's fault, holds it and heals it. */
async function take(turn: ScheduledFault, nemesis: Nemesis): Promise<void> {
  const fault = faults.find(({ name }) => name === turn.fault);
  if (!fault) throw new Error(`there is no fault "${turn.fault}"`);
  const firing = turn.trigger && (await firingOf(turn.trigger, nemesis));
  if (turn.trigger && !firing) {
    return nemesis.missed(
      `the trigger of ${fault.name} never fired: no event matched ${JSON.stringify(turn.trigger.when)}`,
    );
  }
  try {
    const targets = turn.targets ?? (firing && !strikesServers(fault) ? [firing.client] : undefined);
    const strike = await fault.aim(nemesis.cluster, { ...turn, targets });
    const about = { fault: fault.name, description: strike.description };
    nemesis.mark({ f: 'start', ...about });
    const heal = await strike.inject();
    firing?.release();
    await nemesis.clock.sleep(turn.holdMs, nemesis.interrupted);
    nemesis.mark({ f: 'stop', ...about, landed: await heal() });
  } finally {
    firing?.release();
  }
}

/** Plays a schedule, and returns when the time is up and all is healed. A fault that fails to heal gets no `stop`. */
export async function play(turns: readonly ScheduledFault[], nemesis: Nemesis): Promise<void> {
  const { cluster, clock, durationMs, interrupted } = nemesis;
  let rested = clock.sleep(turns[0]?.restMs ?? 0, interrupted);
  for (const [position, turn] of turns.entries()) {
    await rested;
    // Slow restarts can use up the time. The first round is played even so, since it gives every fault its turn.
    if (interrupted.aborted || (turn.round > 0 && clock.now() + turn.holdMs / 2 > durationMs)) break;
    await take(turn, nemesis);

    rested = clock.sleep(turns[position + 1]?.restMs ?? 0, interrupted);
    await cluster.servers?.settle(interrupted);
  }
  await clock.sleep(durationMs - clock.now(), interrupted);
  await cluster.servers?.settle(interrupted);
}
