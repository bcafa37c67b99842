import type { RefObject } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { ShownFault } from '../../content.ts';
import { partsOf } from '../name.tsx';
import { usePrinting } from '../printing.ts';

const inks = [
  'text',
  'quiet',
  'rule',
  'card',
  'ok',
  'fail',
  'info',
  'on-bar',
  'broken',
  'inconclusive',
  'fault',
  'fault-wash',
] as const;

/** The style sheet's colours, for what is drawn on a canvas. */
export type Palette = Record<(typeof inks)[number], string> & { font: string };

function palette(): Palette {
  const style = getComputedStyle(document.body);
  const colours = Object.fromEntries(inks.map((ink) => [ink, style.getPropertyValue(`--${ink}`)]));
  return { ...colours, font: `11px ${style.fontFamily}` } as Palette;
}

/** The width of an element and the colours in force: a canvas is drawn again when either changes. */
export function useSurface(element: RefObject<HTMLElement | null>): { width: number; ink: Palette } {
  const [width, setWidth] = useState(0);
  const [dark, setDark] = useState<boolean>();
  const ink = useMemo(palette, [dark, usePrinting()]);
  useLayoutEffect(() => {
    const resizing = new ResizeObserver(() => setWidth(element.current!.clientWidth));
    resizing.observe(element.current!);
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    const recolour = (): void => setDark(scheme.matches);
    scheme.addEventListener('change', recolour);
    return () => {
      resizing.disconnect();
      scheme.removeEventListener('change', recolour);
    };
  }, []);
  return { width, ink };
}

export interface Brush {
  context: CanvasRenderingContext2D;
  ink: Palette;
  width: number;
  /** From a place on the history's axis to pixels. It stops a little outside the canvas, which keeps shapes small. */
  x(this: void, at: number): number;
}

/**
 * Writes as much of a text as fits between two pixels, if that is enough to read. What it keeps of a long one is the
 * start, and the part that sets it apart from the `others`.
 */
export function writeWithin(
  { context, width }: Brush,
  whole: string,
  [left, right]: readonly [number, number],
  y: number,
  others?: readonly string[],
): void {
  const from = Math.max(left, 0) + 4;
  const room = Math.min(right, width) - from - 3;
  if (room < 24) return;
  // No more than this could fit, and measuring a long value is slow.
  const most = whole.slice(0, room / 2);
  const fitting = Math.floor((most.length * room) / context.measureText(most).width);
  let text = whole;
  if (fitting < whole.length && !others) text = `${most.slice(0, fitting - 2)}…`;
  else if (fitting < whole.length && others) {
    const [start, distinct, end] = partsOf(whole, others);
    const kept = start.slice(0, Math.max(0, fitting - distinct.length - 3));
    text = `${kept}${kept === start ? '' : '…'}${distinct}${end && '…'}`;
  }
  context.fillText(text, from, y, room);
}

/** Faults as bands from `top` to `bottom`. One that never landed gets only its edges. */
export function drawFaults(
  { context, ink, x }: Brush,
  faults: readonly ShownFault[],
  top: number,
  bottom: number,
): void {
  for (const { from, to, landed } of faults) {
    context.fillStyle = ink['fault-wash'];
    if (landed !== false) context.fillRect(x(from), top, x(to) - x(from), bottom - top);
    for (const edge of [from, to]) context.fillRect(x(edge) - 1, top, 2, bottom - top);
  }
}

/** Stripes in the current stroke, so that what they mark does not depend on a colour. */
export function hatch({ context }: Brush, left: number, top: number, width: number, height: number): void {
  context.save();
  context.beginPath();
  context.rect(left, top, width, height);
  context.clip();
  context.beginPath();
  // The stripes of neighbours line up.
  for (let at = Math.floor((left - height) / 7) * 7; at < left + width; at += 7) {
    context.moveTo(at, top + height);
    context.lineTo(at + height, top);
  }
  context.lineWidth = 1.5;
  context.stroke();
  context.restore();
}
