import { duration } from '../../history/duration.ts';
import type { StoryLine } from '../../judgement.ts';
import type { HeldGrant } from './grants/grants.ts';
import type { Step } from './grants/steps.ts';
import { returnOf, type Moment } from './grants/timeline.ts';
import { spellToken } from './grants/token.ts';

export interface PlacedLine extends StoryLine {
  position: number;
}

export function storyLine(step: Step, text: string, at: Moment = returnOf(step)): PlacedLine {
  return { ...at, who: step.owner, text, operation: step.call };
}

/** The line for an `ok` acquire or heartbeat. */
export function confirmed(step: Step): PlacedLine {
  const ttl = step.ttlMs === undefined ? '' : `, for ${duration(step.ttlMs * 1e6)}`;
  const token = step.f === 'acquire' && step.token ? `, with token ${spellToken(step.token)}` : '';
  return storyLine(step, `${step.f === 'acquire' ? 'acquired' : 'renewed'} it${ttl}${token}`);
}

/** The lines that show that a grant was certainly held up to the position `through`. */
export function heldThrough(grant: HeldGrant, through: number): PlacedLine[] {
  const { confirmations, release, certain, owner } = grant;
  const first = confirmations.find((step) => step.return === certain.from.position)!;
  const recent = confirmations.findLast((step) => step.call < through) ?? first;
  const steps = new Set([first, recent, confirmations.at(-1)!]);
  const end =
    release?.call === certain.until.position
      ? storyLine(release, 'asked to release it', certain.until)
      : { ...certain.until, who: owner, text: 'earliest moment at which its lease could end' };
  return [...[...steps].map(confirmed), end];
}

export function storyOf(lines: readonly PlacedLine[]): StoryLine[] {
  return lines
    .toSorted((a, b) => a.position - b.position || a.time! - b.time!)
    .map(({ time, who, text, operation }) => ({ time, who, text, operation }));
}
