import type { StoryLine } from '../../../checker/judgement.ts';
import type { TimedEvent } from './fields.ts';

/** A line of a story that says what an event's node did. */
export const storyLine = (event: TimedEvent & { node: string }, text: string, time = event.calledAt): StoryLine => ({
  time,
  who: event.node,
  text,
  operation: event.call,
});

/** Sorts the lines of a story, and leaves out those that are missing. */
export const inTimeOrder = (...lines: (StoryLine | undefined)[]): StoryLine[] =>
  lines
    .filter((line) => line !== undefined)
    .sort((a, b) => a.time! - b.time! || (a.operation ?? Infinity) - (b.operation ?? Infinity));
