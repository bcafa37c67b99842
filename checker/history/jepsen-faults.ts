// What the marks of Jepsen's usual nemeses mean, and how to say it in words. The names and the shapes of the values are
// those of jepsen.nemesis, jepsen.nemesis.combined and jepsen.nemesis.time.
import { duration } from './duration.ts';
import { EdnParser } from './formats/edn-parser.ts';
import type { FaultMark, Value } from './history.ts';
import { bare } from './spelling.ts';
import { fieldsOf, isList, isPair } from './values.ts';

export interface MarkMeaning {
  /** `momentary`: the fault is over when the action is done. `none`: the action only measures. */
  action: 'begin' | 'heal' | 'momentary' | 'none';
  /** The kind of fault. A healing without one heals every kind. */
  name?: string;
}

/** `isOpen` says whether a fault of that name is in force. `functions` holds the `f` of every mark in the history. */
export function meaningOf(
  { f, value }: FaultMark,
  functions: ReadonlySet<string>,
  isOpen: (name: string) => boolean,
): MarkMeaning {
  // Tests with several kinds of process add the kind, as in `kill-master` and `start-master`.
  const [, verb, suffix = ''] = /^([^-]*)(-.*)?$/s.exec(f)!;
  const named = suffix.slice(1) || 'fault';
  const kill = `kill${suffix}`;
  if (/^check(-clock)?-offsets$/.test(f)) return { action: 'none' };
  if (/^bump(-clock)?$/.test(f)) return { action: 'begin', name: 'clock-skew' };
  if (/^reset(-clock)?$/.test(f)) return { action: 'heal', name: 'clock-skew' };
  if (/^strobe(-clock)?$/.test(f)) return { action: 'momentary', name: 'clock-strobe' };
  switch (verb) {
    case 'kill':
    case 'crash':
      return { action: 'begin', name: kill };
    case 'pause':
      return { action: 'begin', name: f };
    case 'resume':
      return { action: 'heal', name: `pause${suffix}` };
    case 'partition':
    case 'isolate':
      return { action: 'begin', name: 'partition' };
    case 'heal':
      return { action: 'heal', name: isOpen('partition') ? 'partition' : suffix ? named : undefined };
    case 'restart':
    case 'recover':
      return isOpen(kill) ? { action: 'heal', name: kill } : { action: 'momentary', name: f };
    case 'start': {
      // A test that can kill ends by starting every node, even if it never killed one.
      const heals = isOpen(kill) || (!functions.has(`stop${suffix}`) && (functions.has(kill) || value === 'all'));
      return heals ? { action: 'heal', name: kill } : { action: 'begin', name: named };
    }
    case 'stop':
      // Beside `kill-master`, `stop-master` is the gentle way to end that process.
      if (suffix && functions.has(kill) && !isOpen(named)) return { action: 'begin', name: kill };
      return { action: 'heal', name: suffix || isOpen(named) ? named : undefined };
    default:
      return { action: 'momentary', name: f };
  }
}

const isMap = (value: Value) => typeof value === 'object' && value !== null && !isList(value);

/** The nodes that a value names: as a list, or as the keys of a map from each node to what happened there. */
export function nodesOf(value: Value): string[] | undefined {
  const nodes = isList(value) ? value : Object.keys(fieldsOf(value));
  return nodes.length > 0 && nodes.every((node) => typeof node === 'string') ? nodes.toSorted() : undefined;
}

const listed = (names: readonly string[]) => new Intl.ListFormat('en-GB').format(names);
const were = (nodes?: readonly string[]) =>
  nodes ? `${listed(nodes)} ${nodes.length > 1 ? 'were' : 'was'}` : 'some nodes were';
const clocksOf = (nodes?: readonly string[]) =>
  nodes ? `the clock${nodes.length > 1 ? 's' : ''} of ${were(nodes)}` : 'some clocks were';

/** A grudge maps each node to those whose packets it drops. Early versions of Jepsen printed it into a sentence. */
function grudgeOf(value: Value): Map<string, string[]> | undefined {
  let grudge = isPair(value) && value[0] === 'isolated' ? value[1] : value;
  try {
    if (typeof value === 'string' && value.startsWith('Cut off {'))
      grudge = new EdnParser(value.slice('Cut off '.length), 1, true).value();
  } catch {
    return undefined;
  }
  const entries = Object.entries(isMap(grudge) ? fieldsOf(grudge) : {});
  const dropped = entries.flatMap(([node, others]) => {
    const nodes = isList(others) ? nodesOf(others) : undefined;
    return nodes ? [[node, nodes] as const] : [];
  });
  const whole = entries.every(([, others]) => isList(others));
  return whole && dropped.length > 0 ? new Map(dropped.sort(([a], [b]) => (a < b ? -1 : 1))) : undefined;
}

function describeGrudge(grudge: ReadonlyMap<string, string[]>): { description: string; targets: string[] } {
  const byDropped = new Map<string, string[]>();
  for (const [node, others] of grudge) byDropped.set(others.join(), [...(byDropped.get(others.join()) ?? []), node]);
  const sides = [...byDropped.values()].sort((a, b) => a.length - b.length);
  const isSplit = sides.length === 2 && sides.every((side, at) => grudge.get(side[0])!.join() === sides[1 - at].join());
  if (isSplit) return { description: `${were(sides[0])} cut off from ${listed(sides[1])}`, targets: sides[0] };
  const clauses = sides.map((side) => `${listed(side)} could not hear ${listed(grudge.get(side[0])!)}`);
  return { description: clauses.join('; '), targets: [...grudge.keys()] };
}

/** What `begun` and `done`, the two marks of one action, say was done and to whom. */
export function describeFault(
  name: string,
  begun: FaultMark,
  done: FaultMark,
): { description: string; targets?: string[] } {
  const value = done.value ?? begun.value;
  const targets = nodesOf(value);
  const results = Object.values(isMap(value) ? fieldsOf(value) : {});
  // A nemesis with only `start` and `stop` says what it did in its result, as in `{"n1" [:paused "etcd"]}`.
  const all = (word: string) => results.length > 0 && results.every((result) => [result].flat()[0] === word);
  const where = /^(?:kill|pause)-(.+)/.exec(name)?.[1];
  const subject = where && targets ? `${where} on ${listed(targets)} was` : were(targets);
  if (name.startsWith('kill') || all('killed')) return { description: `${subject} killed`, targets };
  if (name.startsWith('pause') || all('paused')) return { description: `${subject} paused`, targets };
  if (name === 'clock-strobe') return { description: `${clocksOf(targets)} flipped back and forth`, targets };
  if (name === 'clock-skew') {
    const shifts = Object.entries(fieldsOf(value)).flatMap(([node, ms]) =>
      typeof ms === 'number'
        ? `the clock of ${node} jumped ${duration(Math.abs(ms) * 1e6)} ${ms < 0 ? 'back' : 'ahead'}`
        : [],
    );
    return { description: listed(shifts) || `${clocksOf(targets)} changed`, targets };
  }
  const grudge = grudgeOf(value);
  if (grudge) return describeGrudge(grudge);
  if (name === 'fault' && typeof value === 'string') return { description: value };
  const action = name === 'partition' ? 'the network was partitioned' : `the ${name} began`;
  return { description: value === null ? action : `${action} (${bare(value)})` };
}

/** What ended a fault of this name, where there is more to say than that it ended. */
export function describeHealing(name: string, targets?: readonly string[]): string | undefined {
  if (name === 'kill') return `${were(targets)} started again`;
  if (name === 'pause') return `${were(targets)} resumed`;
  if (name === 'clock-skew') return `${clocksOf(targets)} reset`;
  return name === 'partition' ? 'the network healed' : undefined;
}
