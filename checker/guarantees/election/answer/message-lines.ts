// A client's messages and log lines as lines of a story, few enough to read.
import { count } from '../../../history/counting.ts';
import { duration } from '../../../history/duration.ts';
import type { StoryLine } from '../../../judgement.ts';
import type { Message } from '../terms/events.ts';

/** Messages that are told in one line. */
interface Exchange {
  kind: Message['kind'];
  text: string;
  from: number;
  to: number;
  times: number;
  messages: number;
}

/** A reply that takes less than this share of a lease is told with its request. */
const promptShare = 0.05;
/** Between two moments that matter, a story tells this many exchanges at the start and at the end. */
const toldAtEachEnd = 2;

const quoted = (text: string | undefined, otherwise: string): string => (text ? `\`${text}\`` : otherwise);

function exchangesOf(messages: readonly Message[], lease: number): Exchange[] {
  const exchanges: Exchange[] = [];
  let unanswered: Exchange | undefined;
  for (const { kind, time, text } of messages) {
    if (kind === 'received' && unanswered && time - unanswered.from < promptShare * lease) {
      unanswered.text += `, and got ${quoted(text, 'a reply')}`;
      unanswered.messages++;
      unanswered = undefined;
      continue;
    }
    const told = {
      sent: `sent ${quoted(text, 'a request')}`,
      received: `got ${quoted(text, 'a message')}`,
      printed: `logged: ${text}`,
    };
    exchanges.push({ kind, text: told[kind], from: time, to: time, times: 1, messages: 1 });
    if (kind === 'sent') unanswered = exchanges.at(-1);
  }
  return exchanges;
}

/** Exchanges that differ only in their numbers are repeats, even if others come between them. */
function folded(exchanges: readonly Exchange[]): Exchange[] {
  const firsts = new Map<string, Exchange>();
  for (const exchange of exchanges) {
    const pattern = exchange.text.replaceAll(/\d{2,}/g, '0');
    const first = firsts.get(pattern);
    if (!first) firsts.set(pattern, exchange);
    else
      Object.assign(first, { to: exchange.to, times: first.times + 1, messages: first.messages + exchange.messages });
  }
  return [...firsts.values()];
}

function linesOf(exchanges: readonly Exchange[], who: string, noun: string): StoryLine[] {
  const lines = exchanges.map(({ from, to, text, times }) => ({
    time: from,
    who,
    text: times > 1 ? `${text} (${times} times in ${duration(to - from)})` : text,
  }));
  const untold = exchanges.slice(toldAtEachEnd, -toldAtEachEnd);
  if (untold.length < 2) return lines;
  const messages = untold.reduce((sum, exchange) => sum + exchange.messages, 0);
  return lines.toSpliced(toldAtEachEnd, untold.length, {
    time: untold[0].from,
    who,
    text: `(${count(messages, noun)})`,
  });
}

/** Nothing is folded across one of the `moments`, such as the start of a fault or a win. */
export function messageLines(
  who: string,
  messages: readonly Message[],
  moments: readonly number[],
  lease: number,
): StoryLine[] {
  const ends = [...moments.toSorted((a, b) => a - b), Infinity];
  const exchanges = exchangesOf(messages, lease);
  return ends.flatMap((end, at) => {
    const between = folded(exchanges.filter(({ from }) => from >= (ends[at - 1] ?? -Infinity) && from < end));
    const isLogged = ({ kind }: Exchange) => kind === 'printed';
    return [
      ...linesOf(
        between.filter((one) => !isLogged(one)),
        who,
        'more message',
      ),
      ...linesOf(between.filter(isLogged), who, 'more log line'),
    ];
  });
}
