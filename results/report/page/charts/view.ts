import type { Section, Stretch } from '../../content.ts';
import { duration, moment, number } from '../../../render/wording.ts';

/** The shortest stretch that a chart shows. */
export const closest = ({ grain, whole }: Section): number => Math.min(10 * grain, whole.to - whole.from);

/** A view of this length around a place, kept inside the history. */
export function viewAround(section: Section, middle: number, wanted: number): Stretch {
  const { whole } = section;
  const length = Math.min(Math.max(wanted, closest(section)), whole.to - whole.from);
  const from = Math.min(Math.max(middle - length / 2, whole.from), whole.to - length);
  return { from, to: from + length };
}

/** Zooms in by a factor, and pans by a share of the view. */
export function moved(section: Section, { from, to }: Stretch, zoom: number, pan = 0): Stretch {
  return viewAround(section, (from + to) / 2 + pan * (to - from), (to - from) / zoom);
}

export const stretchText = ({ from, to }: Stretch): string =>
  `${moment(from)} to ${moment(to)} (${duration(to - from)})`;

/** A place on the axis, with the decimals that tell apart places one `step` from each other. */
export function placeText({ timed }: Section, at: number, step: number): string {
  return timed ? moment(at, Math.min(9, Math.max(0, 9 - Math.floor(Math.log10(step))))) : `event ${number(at)}`;
}
