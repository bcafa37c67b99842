import { duration } from '../../history/duration.ts';
import type { Value } from '../../history/history.ts';
import { shown } from '../../history/values.ts';
import type { StoryLine } from '../../judgement.ts';
import { spellToken } from '../ownership/grants/token.ts';
import type { Campaign } from './terms/campaigns.ts';
import type { Term } from './terms/terms.ts';

/** A key, for a sentence. */
export const keyName = (key: Value): string => (key === null ? 'the election' : shown(key));

const asWhat = (mode: Campaign['mode']): string => (mode ? ` as a ${mode === 'read' ? 'reader' : 'writer'}` : '');

export function campaigned({ calledAt, client, call, mode }: Campaign): StoryLine {
  return { time: calledAt, who: client, text: `began to campaign${asWhat(mode)}`, operation: call };
}

export function won({ returnedAt, client, call, ttl, token, mode }: Term): StoryLine {
  const text = `won it${asWhat(mode)}, with a TTL of ${duration(ttl)}${token ? ` and token ${spellToken(token)}` : ''}`;
  return { time: returnedAt, who: client, text, operation: call };
}

/** What became of a term: its re-entries, the last moment at which it was certain, and how it ended. */
export function lasted(term: Term): StoryLine[] {
  const { client, lastYes, no, resign, ending, endedAt, reentries, innerResigns, downgradedAt } = term;
  const lines: StoryLine[] = [];
  const add = (time: number, text: string, operation?: number) => lines.push({ time, who: client, text, operation });
  for (const { outcome, returnedAt, mode, call } of reentries) {
    if (outcome === 'ok') add(returnedAt, `re-entered it${asWhat(mode)}`, call);
  }
  for (const { calledAt, call } of innerResigns) {
    add(
      calledAt,
      calledAt === downgradedAt ? 'resigned as a writer, and went on reading' : 'resigned once, and held on',
      call,
    );
  }
  if (lastYes) add(lastYes.calledAt, 'said for the last time that it led', lastYes.call);
  if (no) add(endedAt, no.outcome === 'fail' ? 'said that it no longer led' : 'could not say whether it led', no.call);
  else if (ending === 'resigned') add(endedAt, 'began to resign', resign?.call);
  return lines;
}

export function resignedLate({ client, resign }: Term): StoryLine {
  return {
    time: resign!.returnedAt,
    who: client,
    text: 'finished resigning from an older term',
    operation: resign!.call,
  };
}

export const inOrder = (lines: readonly StoryLine[]): StoryLine[] => lines.toSorted((a, b) => a.time! - b.time!);
