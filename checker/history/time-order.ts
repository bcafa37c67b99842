import { BadHistory } from './history.ts';

/**
 * Watches that a history's times agree with the order of its lines, which they do not in files that were joined.
 * Threads that take the time and then write their line get ahead of each other by milliseconds, which is harmless.
 */
export class TimeOrder {
  private first = Infinity;
  private latest = -Infinity;
  private latestLine = 0;
  private longest = { step: 0, line: 0, after: 0 };

  /** `time` is `NaN` for an event without one. */
  note(time: number, line: number): void {
    if (time < this.first) this.first = time;
    if (time >= this.latest) {
      this.latest = time;
      this.latestLine = line;
    } else if (this.latest - time > this.longest.step) {
      this.longest = { step: this.latest - time, line, after: this.latestLine };
    }
  }

  /** Throws if time went back by a second, or by a tenth of the whole history, which holds in any unit. */
  refuseStepBack(): void {
    const { step, line, after } = this.longest;
    if (step === 0 || step < Math.min(1e9, (this.latest - this.first) / 10)) return;
    throw new BadHistory(
      `this event's "time" goes back from that of line ${after}, as in files that were joined. If all times come from ` +
        'one clock, sort the events by time; if the order of the lines is right, remove the times',
      line,
    );
  }
}
