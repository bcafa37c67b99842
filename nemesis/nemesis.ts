import type { Clock } from './clock.ts';
import type { Cluster } from './cluster.ts';
import { faults } from './faults.ts';
import type { Turn } from './schedule.ts';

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
}

/** Plays a schedule, and returns when the time is up and all is healed. A fault that fails to heal gets no `stop`. */
export async function play(turns: readonly Turn[], nemesis: Nemesis): Promise<void> {
  const { cluster, clock, durationMs, interrupted } = nemesis;
  let rested = clock.sleep(turns[0]?.restMs ?? 0, interrupted);
  for (const [position, turn] of turns.entries()) {
    await rested;
    // Slow restarts can use up the time. The first round is played even so, since it gives every fault its turn.
    if (interrupted.aborted || (turn.round > 0 && clock.now() + turn.holdMs / 2 > durationMs)) break;
    const fault = faults.find(({ name }) => name === turn.fault);
    if (!fault) throw new Error(`there is no fault "${turn.fault}"`);

    const strike = await fault.aim(cluster, turn);
    const about = { fault: fault.name, description: strike.description };
    nemesis.mark({ f: 'start', ...about });
    const heal = await strike.inject();
    await clock.sleep(turn.holdMs, interrupted);
    nemesis.mark({ f: 'stop', ...about, landed: await heal() });

    rested = clock.sleep(turns[position + 1]?.restMs ?? 0, interrupted);
    await cluster.servers?.settle(interrupted);
  }
  await clock.sleep(durationMs - clock.now(), interrupted);
  await cluster.servers?.settle(interrupted);
}
