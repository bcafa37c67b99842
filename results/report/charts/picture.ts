import type { FaultMark, Operation } from '../../../checker/history/history.ts';
import { clientName } from '../../../checker/history/client-name.ts';
import type { Moment } from '../../../checker/guarantees/ownership/grants/timeline.ts';
import type { FaultWindow } from '../../../checker/history/fault-windows.ts';
import type { NarratedLine } from '../../render/story.ts';
import { duration, isDate, moment } from '../../render/wording.ts';
import type { Axis } from '../timeline/axis.ts';
import type { Evidence, Picture } from '../content.ts';
import { inOrder } from './holds.ts';
import { operationText } from '../timeline/operation-text.ts';
import type { Possession, Possessions } from './possessions.ts';

/** What a violation's picture may show: nothing else of the history gets in. */
export interface PictureSource extends Possessions {
  operations: Operation[];
  faults: FaultWindow[];
  story: NarratedLine[];
}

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

/** Draws each lease or term in a row, and each operation that belongs to none. Numbers tie the rows to the story's lines. */
export function pictureOf(
  { operations, possessions, overlaps, faults, story }: PictureSource,
  axis: Axis,
): Pick<Evidence, 'story' | 'picture'> {
  const callOf = (operation: Operation): Moment => ({ position: operation.call, time: axis.start(operation) });
  // What took no time, as a protocol's own steps do, is a point.
  const returnOf = (operation: Operation): Moment => ({
    position: axis.end(operation) === axis.start(operation) ? operation.call : (operation.return ?? operation.call),
    time: axis.end(operation),
  });
  const possessionOf = (operation: Operation) => possessions.find((possession) => possession.includes(operation));
  const alone = operations.filter((operation) => !possessionOf(operation));

  const pinned = story.map(({ operation: call, time, who }, line) => {
    const operation = operations.find((other) => other.call === call);
    if (operation) {
      // Of two lines about one operation, the first is about its call.
      const hasLaterLine = story.findLastIndex((other) => other.operation === call) > line;
      const atCall =
        hasLaterLine || (time !== undefined && time === operation.calledAt && time !== operation.returnedAt);
      return { row: possessionOf(operation) ?? operation, at: atCall ? callOf(operation) : returnOf(operation) };
    }
    // Times since 1970 are rounded to a fraction of a microsecond.
    const ending = possessions.find(
      (one) => one.who === who && one.certain && time !== undefined && Math.abs(one.certain.until.time - time) < 1000,
    );
    return ending && { row: ending, at: ending.certain!.until };
  });
  let steps = 0;
  const pins = pinned.map((pin) => pin && { ...pin, step: ++steps });

  const drawn = [
    ...alone.flatMap((operation) => [callOf(operation), returnOf(operation)]),
    ...possessions.flatMap(({ believed, certain = believed }) => [believed.from, believed.until, certain.until]),
    ...overlaps.flatMap(({ from, until }) => [from, until]),
    ...pins.flatMap((pin) => pin?.at ?? []),
  ];
  if (drawn.length === 0) return { story, picture: { rows: [], bands: [], ticks: [] } };
  const markOf = (mark: FaultMark): Moment => ({ position: mark.index, time: axis.mark(mark) });
  const inside = (mark: Moment): boolean =>
    drawn.some((other) => inOrder(other, mark) < 0) && drawn.some((other) => inOrder(other, mark) > 0);
  const marks = faults.flatMap(({ start, stop }) => (stop ? [start, stop] : [start])).map(markOf);
  const { knots, x } = spread([...drawn, ...marks.filter(inside)]);

  const between = (from: Moment, until?: Moment) => ({ from: x(from), to: until ? x(until) : 1 });
  const pinsOf = (row: Possession | Operation) =>
    pins.flatMap((pin) => (pin?.row === row ? { at: x(pin.at), step: pin.step } : []));
  const rows: Picture['rows'] = [
    ...possessions.map((one) => ({
      label: one.who,
      text: one.text,
      operation: one.operation,
      bars: (['believed', 'certain'] as const).flatMap((kind) =>
        one[kind] ? { kind, ...between(one[kind].from, one[kind].until) } : [],
      ),
      pins: pinsOf(one),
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
    ...overlaps.map(({ from, until, text }) => ({
      kind: 'overlap' as const,
      text: `${text}, ${duration(until.time - from.time)}`,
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
