import { effectsOf, type FaultEffects } from './fault-effects.ts';
import type { FaultMark, Value } from './history.ts';
import { describeFault, describeHealing, meaningOf, nodesOf } from './jepsen-faults.ts';
import { bare } from './spelling.ts';
import { equal, fieldsOf, isList } from './values.ts';

/** A fault from its start to its healing. Windows may overlap. */
export interface FaultWindow extends FaultEffects {
  name: string;
  /** What was done, as a clause: `n1 was killed`. */
  description: string;
  /** What ended it, as a clause, where the history says more than that it ended: `n1 was started again`. */
  healing?: string;
  /** The servers and clients that it was aimed at, such as `n1` or `c3`. Absent where the history does not say. */
  targets?: string[];
  start: FaultMark;
  /** Absent if the history ends under the fault. */
  stop?: FaultMark;
  /** Whether it had an effect. Other systems' histories do not say. */
  landed?: boolean;
  /** How soon after `stop` the store must serve again. Other systems' histories do not say. */
  recoveryMs?: number;
}

interface OpenFault {
  window: FaultWindow;
  id?: Value;
  /** The targets that have not been healed yet, where they are healed one by one. */
  unhealed?: string[];
}

/** The name of a fault that the history does not name. */
const unnamed = 'fault';

/** Fencepost writes one mark for each start and stop, and its value has named fields. */
function isOurs({ f, value }: FaultMark): boolean {
  const { id, fault, description, landed, recoveryMs } = fieldsOf(value);
  return (f === 'start' || f === 'stop') && (id ?? fault ?? description ?? landed ?? recoveryMs) !== undefined;
}

class MarkPairing {
  readonly windows: FaultWindow[] = [];
  #open: OpenFault[] = [];

  /** `functions`: every `f` among Jepsen's marks, which tells whether its `start` begins a fault or heals one. */
  constructor(private readonly functions: ReadonlySet<string>) {}

  addOurs(mark: FaultMark): void {
    const { id, fault, effect, description, targets: listed, landed, recoveryMs } = fieldsOf(mark.value);
    const name = bare(fault ?? unnamed);
    const targets = isList(listed) ? listed.map(bare) : undefined;
    const said = { name, description: bare(description ?? `the ${name} began`), ...(targets && { targets }) };
    const begin = () => this.#begin({ window: { ...said, ...effectsOf(name, targets, effect), start: mark }, id });
    if (mark.f === 'start') return void begin();

    const matches = (open: OpenFault) =>
      id !== undefined && open.id !== undefined
        ? equal(id, open.id)
        : fault === undefined || open.window.name === name || open.window.name === unnamed;
    // A stop without a start still says that there was a fault, and when it ended.
    const stopped = this.#open.find(matches) ?? begin();
    if (typeof landed === 'boolean') stopped.window.landed = landed;
    if (typeof recoveryMs === 'number') stopped.window.recoveryMs = recoveryMs;
    this.#end([stopped], mark);
  }

  /** Jepsen marks an action when it begins and again when it is `done`. The second mark says what really happened. */
  addJepsens(begun: FaultMark, done: FaultMark): void {
    const isOpen = (name: string) => this.#open.some(({ window }) => window.name === name);
    const { action, name } = meaningOf(begun, this.functions, isOpen);
    const nodes = nodesOf(done.value) ?? nodesOf(begun.value);
    if (action === 'none') return;
    if (action === 'heal') {
      const alike = this.#open.filter(({ window }) => name === undefined || window.name === name);
      for (const open of alike) open.unhealed = nodes && open.unhealed?.filter((node) => !nodes.includes(node));
      const healed = alike.filter(({ unhealed }) => !unhealed?.length);
      for (const { window } of healed) window.healing = describeHealing(window.name, window.targets);
      return this.#end(healed, done);
    }
    const named = name ?? unnamed;
    const window: FaultWindow = {
      name: named,
      ...describeFault(named, begun, done),
      ...effectsOf(named),
      start: begun,
    };
    const open = this.#begin({ window, unhealed: window.targets });
    if (action === 'momentary') this.#end([open], done);
  }

  #begin(open: OpenFault): OpenFault {
    this.windows.push(open.window);
    this.#open.push(open);
    return open;
  }

  #end(ended: readonly OpenFault[], mark: FaultMark): void {
    for (const { window } of ended) window.stop = mark;
    this.#open = this.#open.filter(({ window }) => window.stop === undefined);
  }
}

/** The faults that the marks tell of, Fencepost's or Jepsen's, in the order of their starts. */
export function faultWindows(marks: readonly FaultMark[]): FaultWindow[] {
  const pairing = new MarkPairing(new Set(marks.filter((mark) => !isOurs(mark)).map(({ f }) => f)));
  for (let at = 0; at < marks.length; at++) {
    const [mark, next] = [marks[at], marks.at(at + 1)];
    if (isOurs(mark)) pairing.addOurs(mark);
    else pairing.addJepsens(mark, next?.f === mark.f && !isOurs(next) ? marks[++at] : mark);
  }
  return pairing.windows;
}

/** When a fault was in force, in nanoseconds. Where the history does not say, the answer errs on the long side. */
export function timesOf({ start, stop }: FaultWindow): { from: number; to: number } {
  return { from: start.time ?? -Infinity, to: stop?.time ?? Infinity };
}

/** The time from which no fault is in force: `-Infinity` if there was none, and `Infinity` if one never ends. */
export function faultFreeSince(windows: readonly FaultWindow[]): number {
  return windows.reduce((since, window) => Math.max(since, timesOf(window).to), -Infinity);
}
