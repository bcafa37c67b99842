// What several holders add to the list of episodes: who reads and who writes in each, and the situations.
import type { Mode } from '../../../checker/guarantees/election/holders/coexist.ts';
import type { Task } from '../enumerate.ts';
import type { Options } from '../options.ts';
import { canArrange, situationNames } from './situations.ts';

/** The modes of a lock. Any other lock has one, without a name. */
export const modesOf = ({ modes }: Options): (Mode | undefined)[] =>
  modes === 'read-write' ? ['write', 'read'] : [undefined];

/** The task with its victim in this mode, and with rivals that may not hold the key beside it. */
export function inMode(task: Task, mode: Mode | undefined): Task {
  if (!mode) return task;
  // A writer meets a reader first, with another writer behind that one. A rival that is to leave again is a writer.
  const meetsReader = mode === 'write' && task.scripts[0].rivals !== 'leave';
  return cast(
    task,
    meetsReader ? ['write', 'read', 'write'] : [mode, 'write'],
    mode === 'read' ? 'as a reader' : 'as a writer',
  );
}

/** Under a fault of servers, every second victim reads. */
export const inAllModes = (task: Task, modes: readonly (Mode | undefined)[]): Task => ({
  ...task,
  scripts: task.scripts.map((_, at) => inMode(task, modes[at % modes.length]).scripts[at]),
});

/** A reader under a fault may also harm the hold of another reader, behind which a writer waits. */
export function besideReader(task: Task): Task[] {
  const { place, faults, scripts } = task;
  const holds = place!.phase === 'leading' || place!.phase === 'resigning';
  if (!holds || place!.number > 1 || faults.length !== 1 || task.wholeRun || scripts[0].rivals) return [];
  return [{ ...cast(task, ['read', 'read', 'write'], 'beside another reader'), rank: task.rank + 3, followed: false }];
}

const cast = (task: Task, modes: Mode[], words: string): Task => ({
  ...task,
  scripts: task.scripts.map((script) => ({ ...script, modes })),
  variant: `${task.variant}, ${words}`,
});

export const situationTasks = (options: Options, clients: number, victim: number): Task[] =>
  situationNames
    .filter((name) => canArrange(name, options, clients))
    .map((situation) => ({
      scripts: [{ phase: 'leading', victim, situation }],
      faults: [],
      nemesis: 'none',
      place: { phase: 'leading', number: 0 },
      variant: situation,
      rank: 0,
      leases: 5,
    }));
