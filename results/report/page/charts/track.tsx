import { scaleLinear, scaleUtc } from 'd3-scale';
import { select } from 'd3-selection';
import { type D3ZoomEvent, zoom, zoomIdentity } from 'd3-zoom';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { RowPacker } from '../../charts/rows.ts';
import type { Section, ShownFault, Stretch } from '../../content.ts';
import { isDate } from '../../../render/wording.ts';
import { Name } from '../name.tsx';
import { type Brush, drawFaults, useSurface, writeWithin } from './canvas.ts';
import { closest, moved, placeText } from './view.ts';

export interface Lane {
  name: string;
  top: number;
  height: number;
  /** The client whose faults are drawn in this lane. */
  client?: string;
  /** It names the lanes below it. */
  heading?: boolean;
}

/** What lies under the pointer. */
export interface PointedAt {
  details: ComponentChildren;
  /** The call index that a click selects. */
  call?: number;
}

/** What the charts of one history share: they show the same stretch, and move together. */
export interface Viewing {
  section: Section;
  view: Stretch;
  onView(this: void, view: Stretch): void;
  onSelect(this: void, call: number): void;
}

interface TrackProps extends Viewing {
  label: string;
  lanes: Lane[];
  /** Draws the lanes, from the top of the first. The canvas is drawn again when this function changes. */
  draw(this: void, brush: Brush): void;
  /** `slack` is how far on the axis the pointer may miss. */
  find(this: void, at: number, y: number, slack: number): PointedAt | undefined;
}

const [faultRow, axisStrip] = [20, 22];

const mostFaultRows = 4;

/** Faults that overlap have their names in different rows above the lanes. One that finds no row has only its band. */
type PlacedFault = ShownFault & { row?: number };

function placed(faults: readonly ShownFault[]): PlacedFault[] {
  const packer = new RowPacker(mostFaultRows + 1);
  return faults.map((fault) => {
    const row = packer.place(fault.from, fault.to);
    return row < mostFaultRows ? { ...fault, row } : fault;
  });
}

const moves: Record<string, [zoom: number, pan: number]> = {
  '+': [2, 0],
  '=': [2, 0],
  '-': [0.5, 0],
  '0': [0, 0],
  ArrowLeft: [1, -0.2],
  ArrowRight: [1, 0.2],
};

function ticksOf({ from, to }: Stretch, width: number): number[] {
  if (!isDate(from)) return scaleLinear([from, to], [0, width]).ticks(width / 130);
  const dates = scaleUtc([from / 1e6, to / 1e6], [0, width]).ticks(Math.max(1, width / 260));
  return dates.map((date) => date.getTime() * 1e6);
}

function drawFrame(
  brush: Brush,
  { section, view, lanes }: TrackProps,
  faults: readonly PlacedFault[],
  top: number,
  bottom: number,
): void {
  const { context, ink, width, x } = brush;
  const byClient = lanes.some(({ client }) => client !== undefined);
  for (const fault of faults) {
    const { name, clients, from, to, row, landed } = fault;
    const onClients = byClient && clients.length > 0;
    if (!onClients) drawFaults(brush, [fault], row === undefined ? top : row * faultRow, bottom);
    for (const lane of onClients ? lanes : []) {
      if (!clients.includes(lane.client!)) continue;
      // Twice the colour, since the band is small.
      drawFaults(brush, [fault, fault], top + lane.top, top + lane.top + lane.height);
    }
    if (row === undefined) continue;
    if (onClients) drawFaults(brush, [fault], row * faultRow, (row + 1) * faultRow);
    context.fillStyle = ink.fault;
    const text = [name, ...clients].join(' ') + (landed === false ? ', never landed' : '');
    writeWithin(brush, text, [x(from), x(to)], (row + 0.5) * faultRow, landed === false ? undefined : []);
  }
  context.fillStyle = ink.rule;
  for (const lane of lanes) if (lane.height > 8) context.fillRect(0, Math.round(top + lane.top), width, 1);
  context.fillRect(0, bottom, width, 1);

  const ticks = ticksOf(view, width);
  const step = ticks.length > 1 ? (ticks[1] - ticks[0]) * 1.001 : view.to - view.from;
  context.fillStyle = ink.quiet;
  let writtenUntil = -Infinity;
  for (const tick of ticks.filter(Number.isInteger)) {
    const text = placeText(section, tick, step);
    const size = context.measureText(text).width;
    context.fillRect(x(tick), bottom, 1, 4);
    const left = Math.min(Math.max(0, x(tick) - size / 2), width - size);
    if (left < writtenUntil + 6) continue;
    context.fillText(text, left, bottom + 14);
    writtenUntil = left + size;
  }
}

/** Lanes over a history's axis and under its faults, which zoom and pan by pointer and by keyboard. */
export function Track(props: TrackProps) {
  const { section, view, lanes, label, draw, find, onView, onSelect } = props;
  const [frame, canvas] = [useRef<HTMLDivElement>(null), useRef<HTMLCanvasElement>(null)];
  const { width, ink } = useSurface(frame);
  const [hover, setHover] = useState<PointedAt & { left: number; top: number }>();
  const faults = useMemo(() => placed(section.faults), [section]);
  const top = faultRow * faults.reduce((rows, { row = 0 }) => Math.max(rows, row + 1), 0);
  const names = lanes.map(({ name }) => name);
  const bottom = Math.ceil(lanes.reduce((sum, lane) => sum + lane.height, top));
  const whole = section.whole.to - section.whole.from;
  const perPixel = (view.to - view.from) / width;

  useLayoutEffect(() => {
    const behaviour = zoom<HTMLCanvasElement, unknown>()
      .scaleExtent([1, whole / closest(section)])
      .translateExtent([
        [0, 0],
        [width, Infinity],
      ])
      .duration(0)
      // A plain wheel scrolls the page. A pinch arrives as a wheel with Ctrl.
      .filter((event: MouseEvent) => (event.type === 'wheel' ? event.ctrlKey || event.metaKey : !event.button))
      .wheelDelta(({ deltaY, deltaMode }: WheelEvent) => Math.max(-1, Math.min(1, -deltaY * (deltaMode ? 0.3 : 0.02))))
      .on('zoom', ({ transform }: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
        const from = section.whole.from + (transform.invertX(0) / width) * whole;
        onView({ from, to: from + whole / transform.k });
      });
    select(canvas.current!).call(behaviour);
  }, [width, section]);

  useLayoutEffect(() => {
    if (width === 0) return;
    const element = canvas.current!;
    // d3 keeps its state on the element. Setting it there tells it of moves made elsewhere, and fires no event.
    const transform = zoomIdentity
      .translate((section.whole.from - view.from) / perPixel, 0)
      .scale(whole / perPixel / width);
    select(element).property('__zoom', transform);
    element.width = width * devicePixelRatio;
    element.height = (bottom + axisStrip) * devicePixelRatio;
    const context = element.getContext('2d')!;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = ink.font;
    context.textBaseline = 'middle';
    const x = (at: number): number => Math.max(-20, Math.min(width + 20, (at - view.from) / perPixel));
    const brush = { context, ink, width, x };
    drawFrame(brush, props, faults, top, bottom);
    context.translate(0, top);
    draw(brush);
    setHover(undefined);
  }, [width, ink, view, draw]);

  const targetOf = ({ offsetX, offsetY }: MouseEvent): PointedAt | undefined => {
    const at = view.from + offsetX * perPixel;
    if (offsetY >= top) return find(at, offsetY - top, 4 * perPixel);
    const fault = faults.find(({ from, to, row }) => from <= at && at <= to && row === Math.floor(offsetY / faultRow));
    return fault && { details: `${fault.description}${fault.landed === false ? ' (never landed)' : ''}` };
  };
  const point = (event: MouseEvent): void => {
    const target = targetOf(event);
    setHover(target && { ...target, left: event.offsetX, top: event.offsetY });
  };
  const pick = (event: MouseEvent): void => {
    const call = targetOf(event)?.call;
    if (call !== undefined) onSelect(call);
  };
  const press = (event: KeyboardEvent): void => {
    if (!(event.key in moves) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    onView(moved(section, view, ...moves[event.key]));
  };

  return (
    <div class="track">
      <div class="lane-names" style={{ paddingTop: `${top}px` }}>
        {lanes.map(
          ({ name, height, heading }) =>
            height > 11 && (
              <div
                title={name}
                class={heading ? 'heading' : ''}
                style={{ height: `${height}px`, lineHeight: `${height}px` }}
              >
                <Name name={name} among={names} />
              </div>
            ),
        )}
      </div>
      <div class="surface" ref={frame}>
        <canvas
          ref={canvas}
          style={{ height: `${bottom + axisStrip}px` }}
          tabIndex={0}
          role="application"
          aria-label={`${label}. Plus and minus zoom, the arrows pan, and zero shows all.`}
          onMouseMove={point}
          onMouseLeave={() => setHover(undefined)}
          onClick={pick}
          onKeyDown={press}
        />
        {hover && (
          <div
            role="tooltip"
            style={{
              top: `${hover.top + 16}px`,
              ...(hover.left < width / 2
                ? { left: `${hover.left + 12}px` }
                : { right: `${width - hover.left + 12}px` }),
            }}
          >
            {hover.details}
          </div>
        )}
      </div>
    </div>
  );
}
