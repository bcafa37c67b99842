import { told } from './long-values.ts';
import { createRequire } from 'node:module';
import type * as Graphlib from '@dagrejs/graphlib';
import type { Operation, Value } from '../../history/history.ts';
import { canonical } from '../../history/values.ts';
import { slot } from '../../slot.ts';
import { noOrderHeadline, type Impossibility } from './explain.ts';
import { fewOperations, named, type Account, type Wording } from './story.ts';

/** What an operation found in one register, and what it left there. */
export interface RegisterUse {
  /** Empty where there is only one. */
  register: string;
  needs?: Value;
  writes?: Value;
}

/** `from` must take effect before `to`. */
export interface Precedence {
  from: Operation;
  to: Operation;
  reason: string;
  /** The other operations that the reason speaks of. */
  premises: Operation[];
}

/** The stretch for which a register held the value of one write, or its first value. */
interface Version {
  register: string;
  value: Value;
  /** Absent for the first value. */
  writer: Operation | undefined;
  /** The operations that found the value, if nothing else could have given it to them. */
  readers: Operation[];
}

/** The graph holds this many operations before the culprit, and the writes that they saw. */
const operationsSearched = 60;

/** The versions that the latest operations certainly wrote or saw. */
function versionsOf(
  { operations, culprit }: Impossibility,
  initial: Value,
  usesOf: (operation: Operation) => RegisterUse[],
): Version[] {
  const possible = operations.filter(({ call, outcome }) => call < culprit.return! && outcome !== 'fail');
  const writers = new Map<string, Operation[]>();
  for (const operation of possible) {
    for (const { register, writes } of usesOf(operation)) {
      if (writes !== undefined) slot(writers, canonical([register, writes]), () => []).push(operation);
    }
  }
  const versions = new Map<string, Version>();
  const versionOf = (register: string, value: Value, writer: Operation | undefined) =>
    slot(versions, `${writer?.call} ${register}`, () => ({ register, value, writer, readers: [] }));
  const certain = possible.filter((operation) => operation.outcome === 'ok' && operation.return! <= culprit.return!);
  for (const operation of certain.sort((a, b) => a.return! - b.return!).slice(-operationsSearched)) {
    for (const { register, needs, writes } of usesOf(operation)) {
      if (writes !== undefined) versionOf(register, writes, operation);
      if (needs === undefined) continue;
      const sources = writers.get(canonical([register, needs])) ?? [];
      const isFirst = canonical(needs) === canonical(initial);
      if (sources.length === (isFirst ? 0 : 1) && sources[0] !== operation) {
        versionOf(register, needs, sources[0]).readers.push(operation);
      }
    }
  }
  return [...versions.values()];
}

function precedences(versions: readonly Version[], { culprit }: Impossibility, wording: Wording): Precedence[] {
  const name = (operation: Operation) => named(wording, operation);
  const membersOf = ({ writer, readers }: Version) => (writer ? [writer, ...readers] : readers);
  const endedBefore = (a: Operation, b: Operation) =>
    a.outcome === 'ok' && a.return! < Math.min(b.call, culprit.return!);
  const valueOf = ({ register, value }: Version) =>
    `${value === null ? '(absent)' : told(value)}${register && ` in ${register}`}`;

  /** Why one version certainly came before another. */
  function whyOlder(older: Version, newer: Version): Pick<Precedence, 'reason' | 'premises'> | undefined {
    if (older.writer === undefined) return { reason: 'it was there from the start', premises: [] };
    if (older.readers.includes(newer.writer!)) return { reason: 'it found that value too', premises: [older.writer] };
    for (const first of membersOf(older)) {
      const second = membersOf(newer).find((member) => endedBefore(first, member));
      if (second === undefined) continue;
      return { reason: `${name(first)} ended before ${name(second)} began`, premises: [older.writer, first, second] };
    }
    return undefined;
  }

  // Where several reasons join two operations, the first and plainest is kept.
  const nodes = [...new Set(versions.flatMap(membersOf))];
  const edges = nodes.flatMap((from) =>
    nodes
      .filter((to) => endedBefore(from, to))
      .map((to): Precedence => ({ from, to, reason: 'the first ended before the second began', premises: [] })),
  );
  for (const version of versions) {
    const reason = `the second found ${valueOf(version)}, which only the first wrote`;
    if (version.writer)
      for (const to of version.readers) edges.push({ from: version.writer, to, reason, premises: [] });
  }
  for (const older of versions) {
    for (const newer of versions) {
      if (newer === older || newer.register !== older.register || newer.writer === undefined) continue;
      const why = whyOlder(older, newer);
      if (why === undefined) continue;
      for (const from of membersOf(older)) {
        const verb = from === older.writer ? 'wrote' : 'found';
        const reason = `the first ${verb} ${valueOf(older)}, and the second wrote a later value (${why.reason})`;
        if (from !== newer.writer) edges.push({ from, to: newer.writer, reason, premises: why.premises });
      }
    }
  }
  return edges;
}

/** The circle with the fewest edges, and among those the one that needs the fewest other operations to explain. */
function shortestCycle(edges: readonly Precedence[]): Precedence[] | undefined {
  // Loaded only here, so that a check without a circle does not wait for it.
  const { Graph, alg } = createRequire(import.meta.url)('@dagrejs/graphlib') as typeof Graphlib;
  const graph = new Graph();
  for (const edge of edges.toReversed()) graph.setEdge(`${edge.from.call}`, `${edge.to.call}`, edge);
  const edgeAt = (from: string, to: string) => graph.edge(from, to) as Precedence;
  const weight = ({ v, w }: Graphlib.Edge) => 1000 + edgeAt(v, w).premises.length;
  let shortest: Precedence[] | undefined;
  let least = Infinity;
  for (const start of alg.findCycles(graph).flat()) {
    const paths = alg.dijkstra(graph, start, weight);
    for (const closing of graph.inEdges(start) ?? []) {
      const length = paths[closing.v].distance + weight(closing);
      if (length >= least) continue;
      least = length;
      shortest = [edgeAt(closing.v, start)];
      for (let node = closing.v; node !== start; node = paths[node].predecessor) {
        shortest.unshift(edgeAt(paths[node].predecessor, node));
      }
    }
  }
  return shortest;
}

/** A circle as a violation carries it. */
export function cycleEdges(cycle: readonly Precedence[]): NonNullable<Account['cycle']> {
  return cycle.map(({ from, to, reason }) => ({ from: Math.floor(from.call), to: Math.floor(to.call), reason }));
}

/** Explains a violation of registers by the shortest circle of "must come before" near the culprit, if there is one. */
export function cycleAccount(
  facts: Impossibility,
  wording: Wording,
  initial: Value,
  usesOf: (operation: Operation) => RegisterUse[],
): Account | undefined {
  const cycle = shortestCycle(precedences(versionsOf(facts, initial, usesOf), facts, wording));
  if (cycle === undefined) return undefined;
  const operations = [...new Set([...cycle.flatMap(({ from, premises }) => [from, ...premises]), facts.culprit])];
  if (operations.length >= fewOperations) return undefined;
  const steps = cycle.map(
    ({ from, to, reason }, nth) =>
      `(${nth + 1}) ${named(wording, from)} must come before ${named(wording, to)}: ${reason}.`,
  );
  return {
    anomaly: 'no-order',
    headline: noOrderHeadline(facts, wording),
    explanation: `These operations would each have to come before the next, in a circle. ${steps.join(' ')}`,
    operations,
    cycle: cycleEdges(cycle),
  };
}
