import type { FaultMark, Operation } from '../../../checker/history/history.ts';
import { clientName } from '../../../checker/history/client-name.ts';
import type { FaultWindow } from '../../../checker/history/fault-windows.ts';
import { equal } from '../../../checker/history/values.ts';
import type { HeldTerm, Terms } from '../../../checker/terms.ts';
import type { NarratedLine } from '../../render/story.ts';
import { duration, isDate, moment } from '../../render/wording.ts';
import type { Axis } from '../timeline/axis.ts';
import type { Evidence, Picture } from '../content.ts';
import { operationText } from '../timeline/operation-text.ts';
import { heldText, lastTimeOf, overlapName } from './terms.ts';

/** What a violation's picture may show: nothing else of the history gets in. */
export interface PictureSource {
  operations: Operation[];
  faults: FaultWindow[];
  story: NarratedLine[];
  /** Of these it shows the terms that its operations belong to. */
  terms?: Terms;
}

/** A point of a history. The position decides what came first, since many events can share one time. */
interface Moment {
  position: number;
  time: number;
}

/** Leases that end between the same two events have one position, and differ only in time. */
const inOrder = (a: Moment, b: Moment): number => a.position - b.position || a.time - b.time;

const margin = 0.03;

type Placer = (moment: Moment) => number;

/**
 * Places moments in the file's order. Half of the width is shared equally among the gaps and half by their length,
 * so that a call of 2 ms stays visible beside a lease of 3 s. What lies outside goes to the nearest edge.
 */
function spread(moments: readonly Moment[]): { knots: Moment[]; x: Placer } {
  const knots = moments.toSorted(inOrder).filter((knot, i, sorted) => i === 0 || inOrder(knot, sorted[i - 1]) > 0);
  const gaps = knots.map(({ time }, i) => (i === 0 ? 0 : Math.max(0, time - knots[i - 1].time)));
  const mean = gaps.reduce((a, b) => a + b, 0) / (knots.length - 1) || 1;
  let total = 0;
  const sums = gaps.map((gap, i) => (total += i === 0 ? 0 : 1 + gap / mean));
  const x: Placer = (wanted) => {
    const found = knots.findIndex((knot) => inOrder(knot, wanted) === 0);
    if (found < 0) return inOrder(wanted, knots[0]) < 0 ? 0 : 1;
    return margin + ((1 - 2 * margin) * sums[found]) / (total || 1);
  };
  return { knots, x };
}

/** Labels as many moments as have room, with the decimals that tell them apart. The story has their days. */
function ticksOf(knots: readonly Moment[], x: Placer): Picture['ticks'] {
  const room = isDate(knots[0].time) ? 0.2 : 0.13;
  const spaced = [knots[0]];
  for (const knot of knots) if (x(knot) - x(spaced.at(-1)!) > room) spaced.push(knot);
  const distinct = (decimals: number): number => new Set(spaced.map(({ time }) => moment(time, decimals))).size;
  const decimals = distinct(3) < distinct(6) ? 6 : 3;
  return spaced.map((knot) => ({ at: x(knot), text: moment(knot.time, decimals).replace(/^\d+-\d+-\d+ /, '') }));
}

/** The terms that some operations belong to, and their overlaps with each other. */
function termsAmong(operations: readonly Operation[], all: Terms | undefined) {
  const calls = new Set(operations.map(({ call }) => call));
  const used = (all?.keys ?? []).filter(({ key }) => operations.some((operation) => equal(operation.key, key)));
  const keys = used.map(({ terms, overlaps }) => {
    const shown = terms.filter((term) => term.operations.some((call) => calls.has(call)));
    const among = overlaps.flatMap(({ from, to, holders }) => {
      // Of several holders, one may give way to another while the overlap goes on.
      const involved = holders.map((holder) =>
        shown.findLast((term) => term.holder === holder && term.wonAt <= to && lastTimeOf(term) >= from),
      );
      return involved.every((term) => term !== undefined) ? { from, to, involved } : [];
    });
    return { shown, among };
  });
  return { terms: keys.flatMap(({ shown }) => shown), overlaps: keys.flatMap(({ among }) => among) };
}

/** Draws each term in a row, and each operation that belongs to none. Numbers tie the rows to the story's lines. */
export function pictureOf(
  { operations, faults, story, terms: all }: PictureSource,
  axis: Axis,
): Pick<Evidence, 'story' | 'picture'> {
  const callOf = (operation: Operation): Moment => ({ position: operation.call, time: axis.start(operation) });
  // What took no time, as a protocol's own steps do, is a point.
  const returnOf = (operation: Operation): Moment => ({
    position: axis.end(operation) === axis.start(operation) ? operation.call : (operation.return ?? operation.call),
    time: axis.end(operation),
  });
  const markOf = (mark: FaultMark): Moment => ({ position: mark.index, time: axis.mark(mark) });
  const marks = faults.flatMap(({ start, stop }) => (stop ? [start, stop] : [start])).map(markOf);
  const eventsOf = (some: readonly Operation[]) =>
    some.flatMap((operation) => [callOf(operation), returnOf(operation)]);
  const events = [...eventsOf(operations), ...marks].sort(inOrder);

  const { terms, overlaps: spans } = termsAmong(operations, all);
  /** A term has times and no positions. Its time lies at an event of its own, or else after every event that is not later. */
  function momentOf(time: number, term: HeldTerm): Moment {
    const own = eventsOf(operations.filter(({ call }) => term.operations.includes(call))).filter(
      (one) => one.time === time,
    );
    const event = own.at(time === term.wonAt ? 0 : -1) ?? events.findLast((one) => one.time <= time);
    return { position: event?.position ?? -1, time };
  }
  const barsOf = (term: HeldTerm) =>
    (
      [
        ['believed', term.endedAt],
        [term.mode === 'read' ? 'reading' : 'certain', term.certainUntil],
      ] as const
    ).flatMap(([kind, until]) =>
      until === undefined ? [] : { kind, from: momentOf(term.wonAt, term), until: momentOf(until, term) },
    );
  const overlaps = spans.map(({ from, to, involved }) => ({
    name: overlapName(involved, all!),
    from: momentOf(from, involved.findLast(({ wonAt }) => wonAt === from) ?? involved.at(-1)!),
    until: momentOf(to, involved.find(({ certainUntil }) => certainUntil === to) ?? involved.at(-1)!),
  }));
  const termOf = ({ call }: Operation) => terms.find((term) => term.operations.includes(call));
  const alone = operations.filter((operation) => !termOf(operation));

  const pinned = story.map(({ operation: call, time, who }, line) => {
    const operation = operations.find((other) => other.call === call);
    if (operation) {
      // Of two lines about one operation, the first is about its call.
      const hasLaterLine = story.findLastIndex((other) => other.operation === call) > line;
      const atCall =
        hasLaterLine || (time !== undefined && time === operation.calledAt && time !== operation.returnedAt);
      return { row: termOf(operation) ?? operation, at: atCall ? callOf(operation) : returnOf(operation) };
    }
    // Times since 1970 are rounded to a fraction of a microsecond.
    const ending = terms.find(({ holder, certainUntil }) => holder === who && Math.abs(certainUntil! - time!) < 1000);
    return ending && { row: ending, at: momentOf(ending.certainUntil!, ending) };
  });
  let steps = 0;
  const pins = pinned.map((pin) => pin && { ...pin, step: ++steps });

  const drawn = [
    ...eventsOf(alone),
    ...[...terms.flatMap(barsOf), ...overlaps].flatMap(({ from, until }) => [from, until]),
    ...pins.flatMap((pin) => pin?.at ?? []),
  ];
  if (drawn.length === 0) return { story, picture: { rows: [], bands: [], ticks: [] } };
  const inside = (mark: Moment): boolean =>
    drawn.some((other) => inOrder(other, mark) < 0) && drawn.some((other) => inOrder(other, mark) > 0);
  const { knots, x } = spread([...drawn, ...marks.filter(inside)]);

  const between = (from: Moment, until?: Moment) => ({ from: x(from), to: until ? x(until) : 1 });
  const pinsOf = (row: HeldTerm | Operation) =>
    pins.flatMap((pin) => (pin?.row === row ? { at: x(pin.at), step: pin.step } : []));
  const rows: Picture['rows'] = [
    ...terms.map((term) => ({
      label: term.holder,
      text: heldText(term, all!.words) + (term.token ? `, token ${term.token}` : ''),
      operation: term.operations[0],
      bars: barsOf(term).map(({ kind, from, until }) => ({ kind, ...between(from, until) })),
      pins: pinsOf(term),
    })),
    ...alone.map((operation) => ({
      label: story.find((line) => line.operation === operation.call)?.who || clientName(operation),
      text: operationText(operation),
      impossible: story.some((line) => line.operation === operation.call && line.impossible),
      operation: operation.call,
      // An unknown operation may take effect at any later time.
      bars: [
        {
          kind: operation.outcome,
          ...between(callOf(operation), operation.outcome === 'info' ? undefined : returnOf(operation)),
        },
      ],
      pins: pinsOf(operation),
    })),
  ];
  const bands: Picture['bands'] = [
    ...faults.map(({ name, targets, start, stop }) => ({
      kind: 'fault' as const,
      text: targets?.length ? `${name} (${targets.join(', ')})` : name,
      ...between(markOf(start), stop && markOf(stop)),
    })),
    ...overlaps.map(({ name, from, until }) => ({
      kind: 'overlap' as const,
      text: `${name}, ${duration(until.time - from.time)}`,
      ...between(from, until),
    })),
  ];
  return {
    story: story.map((line, i) => ({ ...line, step: pins[i]?.step })),
    picture: {
      rows: rows.sort((a, b) => a.operation - b.operation),
      bands,
      ticks: axis.timed ? ticksOf(knots, x) : [],
    },
  };
}
