import { countWhile } from '../../../count-while.ts';
import { BadHistory } from '../../../history/history.ts';
import type { Step } from './steps.ts';

/** A point of a history. The position decides what came first, since many events can share one time. */
export interface Moment {
  position: number;
  /** Nanoseconds. */
  time: number;
}

export const callOf = (step: Step): Moment => ({ position: step.call, time: step.calledAt });
export const returnOf = (step: Step): Moment => ({ position: step.return, time: step.returnedAt });

/** Turns a time into the moment just before the first event at or after it. */
export type Timeline = (time: number) => Moment;

export function timelineOf(steps: readonly Step[]): Timeline {
  const events: (Moment & { line: number })[] = [];
  for (const { call, calledAt, return: end, returnedAt, line } of steps) {
    events.push({ position: call, time: calledAt, line });
    if (end < Infinity) events.push({ position: end, time: returnedAt, line });
  }
  events.sort((a, b) => a.position - b.position);
  const backward = events.find(({ time }, at) => at > 0 && !(time >= events[at - 1].time));
  if (backward) {
    throw new BadHistory(
      `"time" goes back to ${backward.time} at this call or its return; leases need events in order on one monotonic clock`,
      backward.line,
    );
  }
  return (time) => {
    const next = events.at(countWhile(events, (event) => event.time < time));
    return { position: (next?.position ?? events.at(-1)!.position + 1) - 0.5, time };
  };
}
