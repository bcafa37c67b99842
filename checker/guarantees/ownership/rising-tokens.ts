import { countWhile } from '../../count-while.ts';
import type { Ledger } from '../ledger.ts';
import { storyLine, confirmed, storyOf } from './story.ts';
import { keyName, type Step } from './grants/steps.ts';
import { callOf } from './grants/timeline.ts';
import { compareTokens, spellToken, type TokenParts } from './grants/token.ts';

export type TokenStep = Step & { token: TokenParts };

/** For any step with a token, finds the highest of `accepted` that is above it and had returned before its call. */
export function higherBefore<Accepted extends Pick<TokenStep, 'call' | 'return' | 'token'>>(
  accepted: readonly Accepted[],
): (step: Pick<TokenStep, 'call' | 'token'>) => Accepted | undefined {
  const byReturn = accepted.toSorted((a, b) => a.return - b.return);
  const highest: Accepted[] = [];
  for (const step of byReturn) {
    const soFar = highest.at(-1);
    highest.push(soFar && compareTokens(soFar.token, step.token) >= 0 ? soFar : step);
  }
  return ({ call, token }) => {
    const returned = countWhile(byReturn, (step) => step.return < call);
    return returned > 0 && compareTokens(highest[returned - 1].token, token) > 0 ? highest[returned - 1] : undefined;
  };
}

/** Broken when two owners get the same token, or an acquire called after another returned gets a lower one. */
export function judgeRisingTokens(steps: readonly Step[], ledger: Ledger<'rising-tokens'>): void {
  const acquires = steps.filter(
    (step): step is TokenStep => step.f === 'acquire' && step.outcome === 'ok' && !!step.token,
  );
  if (acquires.length > 1) ledger.exercised('rising-tokens');

  const higher = higherBefore(acquires);
  const firstWith = new Map<string, Step>();
  for (const step of acquires) {
    const token = spellToken(step.token);
    const twin = firstWith.get(token) ?? step;
    firstWith.set(token, twin);
    const earlier = higher(step);
    if (twin.owner !== step.owner) {
      ledger.broken('rising-tokens', 'shared-token', step.key, Math.max(twin.returnedAt, step.returnedAt), () => ({
        headline: `two owners of ${keyName(step)} got the same token, ${token}`,
        explanation:
          `Both ${twin.owner} and ${step.owner} were given the token ${token}. ` +
          'Whatever the lease protects cannot tell them apart, and will accept the work of both.',
        story: storyOf([confirmed(twin), confirmed(step)]),
      }));
    } else if (earlier) {
      ledger.broken('rising-tokens', 'falling-token', step.key, step.returnedAt, () => ({
        headline: `the token of ${keyName(step)} fell from ${spellToken(earlier.token)} to ${token}`,
        explanation:
          `${step.owner} asked after ${earlier.owner} had been given the token ${spellToken(earlier.token)}, and got ` +
          `${token}. Whatever the lease protects will take the old owner for the new one.`,
        story: storyOf([confirmed(earlier), storyLine(step, 'asked for it', callOf(step)), confirmed(step)]),
      }));
    }
  }
}
