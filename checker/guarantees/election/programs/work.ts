// A `work` line proves its own moment, whatever its copy logged before.
import { count } from '../../../history/counting.ts';
import { duration } from '../../../history/duration.ts';
import type { StoryLine } from '../../../judgement.ts';
import { slot } from '../../../slot.ts';
import type { Breach } from '../guarantees.ts';
import { inOrder, keyName, lasted, won } from '../story.ts';
import type { ElectorCall } from '../terms/campaigns.ts';
import { pipeDelay } from '../terms/freezes.ts';
import { messagesIn } from '../terms/messages.ts';
import { type Election, faultsOn, type KeyElection, type Term } from '../terms/terms.ts';
import { lengthOf, type TimeSpan } from '../terms/time-spans.ts';
import type { PrintedLine } from './copies.ts';

/** A line comes "just as a fault healed" within this share of a lease. */
const healingShare = 0.1;

const lastTermOf = ({ client, time }: PrintedLine, { terms }: KeyElection): Term | undefined =>
  terms.findLast((term) => term.client === client && term.returnedAt <= time);

/** A pause excuses work as it does a yes. */
function isExcused(line: PrintedLine, ofKey: KeyElection, { freezes }: Election): boolean {
  const { client, time } = line;
  const campaign = lastTermOf(line, ofKey) ?? ofKey.campaigns.find((one) => one.client === client);
  return !!campaign && freezes.excusesOf(campaign, time).some(({ from, to }) => from <= time && time <= to);
}

/** Work that a fault held up is logged when that heals, or when the link next carries bytes, but may have been done before. */
function cameWithHealing(lines: readonly PrintedLine[], ofKey: KeyElection, { lease }: Election): boolean {
  const [{ client, time }, margin] = [lines[0], healingShare * lease];
  if (lines.at(-1)!.time - time > pipeDelay) return false;
  return faultsOn(ofKey, client, { from: time - 4 * lease, to: time + margin }).some(({ kind, to }) => {
    const carried = messagesIn(ofKey, client, { from: to, to: time }).find((message) => message.kind !== 'printed');
    return (kind === 'link' || kind === 'servers') && to <= time + margin && time <= (carried?.time ?? to) + margin;
  });
}

const worked = ({ time, client, call, text }: PrintedLine, what: string): StoryLine => ({
  time,
  who: client,
  text: text ? `${what}: ${text}` : what,
  operation: call,
});

/** The last SIGTERM before a line, if its copy has not been started since. The resign after a loss is none. */
function signalBefore({ client, time }: PrintedLine, { campaigns }: KeyElection): ElectorCall | undefined {
  const campaign = campaigns.findLast((one) => one.client === client && one.calledAt <= time);
  const hasLost = campaign?.checks.some(({ outcome }) => outcome !== 'ok');
  const signal = campaign?.cancel ?? (hasLost ? undefined : campaign?.resign);
  return signal && signal.calledAt <= time ? signal : undefined;
}

function tellStatus(lines: readonly PrintedLine[], own: Term | undefined, signal: ElectorCall | undefined): string {
  const ago = (time: number): string => `${duration(lines.at(-1)!.time - time)} before the last of them`;
  if (signal) return `It had been sent SIGTERM ${ago(signal.calledAt)}${own ? '' : ', and had never won'}.`;
  if (!own) return 'It had not won.';
  return own.endedAt > lines[0].time
    ? 'It had not said that it had lost.'
    : `It had stopped leading ${ago(own.endedAt)}.`;
}

/** `lines` are those of one copy that came while `term`, of another, was certain. */
function workInTerm(lines: readonly PrintedLine[], term: Term, ofKey: KeyElection, election: Election): Breach {
  const [first, last] = [lines[0], lines.at(-1)!];
  const { client } = first;
  const own = lastTermOf(first, ofKey);
  const span = { from: Math.max(term.returnedAt, Math.min(first.time, own?.endedAt ?? Infinity)), to: last.time };
  const headline = `${client} worked on ${keyName(ofKey.key)} ${lengthOf(span) > 0 ? `for ${duration(lengthOf(span))} ` : ''}while ${term.client} led`;
  const signal = signalBefore(first, ofKey);
  const isInDoubt = cameWithHealing(lines, ofKey, election);
  return {
    guarantee: 'one-leader',
    anomaly: 'work-without-lead',
    ofKey,
    ...span,
    time: first.time,
    clients: [client, term.client],
    excess: Math.min(last.writtenAt - term.returnedAt, term.certainUntil! - first.time + lengthOf(span) + pipeDelay),
    // Work that had stopped while the rival still led stopped by itself.
    bounded: hasStopped(lines, term, ofKey),
    ...(isInDoubt && {
      doubt: `${headline}, but that rests on one line, which came just as a fault healed; the work may have been done earlier`,
    }),
    describe: () => ({
      headline,
      explanation: `${client} printed ${count(lines.length, 'work line')} during a term of ${term.client}. ${tellStatus(lines, own, signal)}`,
      story: inOrder([
        ...(own ? [won(own), ...lasted(own)] : []),
        ...(signal ? [{ time: signal.calledAt, who: client, text: 'was sent SIGTERM', operation: signal.call }] : []),
        won(term),
        worked(first, `did work, although ${term.client} led`),
        ...(last === first ? [] : [worked(last, 'did work for the last time in that term')]),
        ...lasted(term),
      ]),
    }),
  };
}

/** Whether the copy then printed no work for far longer than its usual gap, before we healed its fault or signalled it. */
function hasStopped(lines: readonly PrintedLine[], term: Term, ofKey: KeyElection): boolean {
  const last = lines.at(-1)!;
  const quiet = {
    from: last.time,
    to: last.time + 3 * Math.max(pipeDelay, (last.time - lines[0].time) / lines.length),
  };
  const own = lastTermOf(last, ofKey);
  const wasHealed = faultsOn(ofKey, last.client, { from: lines[0].time, to: quiet.to }).some(
    ({ to }) => to <= quiet.to,
  );
  const wasStopped = [
    ...ofKey.copies.get(last.client)!.signals,
    ...faultsOn(ofKey, last.client, quiet).flatMap(({ kind, from }) => (kind === 'pause' ? from : [])),
  ].some((time) => time > lines[0].time && time <= quiet.to);
  // After a loss, nothing that we heal bears on how long its work goes on.
  return !wasStopped && quiet.to <= term.certainUntil! && (!wasHealed || (!!own && own.endedAt <= lines[0].time));
}

function linesInTerms(lines: readonly PrintedLine[], ofKey: KeyElection, election: Election): Breach[] {
  const found = new Map<Term, Map<string, PrintedLine[]>>();
  for (const line of lines) {
    const own = lastTermOf(line, ofKey);
    for (const term of ofKey.held.touching({ from: line.time, to: line.time })) {
      // Two terminals may deliver their lines in either order, if those are this close.
      const isInside = term.unexcused.some(({ from, to }) => from + pipeDelay < line.writtenAt && line.time <= to);
      // Where the two terms overlap, that says it already.
      const isTold =
        !!own?.isProof && line.time <= own.endedAt && own.unexcused.some(({ to }) => to >= term.returnedAt);
      if (term.client === line.client || !isInside || isTold || !term.isProof) continue;
      slot(
        slot(found, term, () => new Map()),
        line.client,
        () => [],
      ).push(line);
    }
  }
  return [...found].flatMap(([term, byClient]) =>
    [...byClient.values()].map((its) => workInTerm(its, term, ofKey, election)),
  );
}

/**
 * The times in which two copies took turns, with three changes within each lease and no restart between them.
 *
 *     a   x  x  x   x     x
 *     b           x    x     x  x  x
 *                 |-------|             both were at work
 */
function alternations(
  lines: readonly PrintedLine[],
  ofKey: KeyElection,
  lease: number,
): (TimeSpan & { changes: number })[] {
  const changes = lines.flatMap((after, at) =>
    at > 0 && lines[at - 1].client !== after.client ? { before: lines[at - 1], after } : [],
  );
  const starts = [...new Set(lines.map(({ client }) => client))].flatMap((client) => ofKey.copies.get(client)!.starts);
  const spans: (TimeSpan & { changes: number })[] = [];
  for (const [at, { before, after }] of changes.slice(0, -2).entries()) {
    const third = changes[at + 2];
    const restarted = starts.some(({ from }) => from > before.time && from < third.after.time);
    if (restarted || third.after.time - after.time > lease) continue;
    const last = spans.at(-1);
    if (last && last.to >= after.time) Object.assign(last, { to: third.before.writtenAt, changes: last.changes + 1 });
    else spans.push({ from: after.time, to: third.before.writtenAt, changes: 3 });
  }
  return spans.filter((span) => lengthOf(span) > pipeDelay);
}

function alternating(lines: readonly PrintedLine[], ofKey: KeyElection, { lease }: Election): Breach[] {
  const clients = [...ofKey.copies.keys()];
  const pairs = clients.flatMap((one, at) => clients.slice(at + 1).map((other) => [one, other]));
  return pairs.flatMap((pair) => {
    const theirs = lines.filter(({ client }) => pair.includes(client));
    return alternations(theirs, ofKey, lease).map(({ changes, ...span }): Breach => {
      const during = theirs.filter(({ time }) => time >= span.from && time <= span.to + pipeDelay);
      const told = during.filter(({ client }, at) => client !== during[at - 1]?.client);
      return {
        guarantee: 'one-leader',
        anomaly: 'alternating-work',
        ofKey,
        ...span,
        time: span.from,
        clients: pair,
        excess: lengthOf(span),
        bounded: false,
        describe: () => ({
          headline: `${pair.join(' and ')} both worked on ${keyName(ofKey.key)} for ${duration(lengthOf(span))}`,
          explanation: `Their work lines took turns ${changes} times, far faster than a lease can pass on.`,
          story: [...new Set([...told.slice(0, 4), during.at(-1)!])].map((line) => worked(line, 'did work')),
        }),
      };
    });
  });
}

/** Broken by a `work` line inside another copy's term, or where two copies alternate repeatedly within a lease. */
export function judgeWork(ofKey: KeyElection, election: Election, overlaps: readonly Breach[]): Breach[] {
  const lines = [...ofKey.copies.values()]
    .flatMap(({ work }) => work)
    .filter((line) => !isExcused(line, ofKey, election))
    .sort((a, b) => a.call - b.call);
  const inTerms = linesInTerms(lines, ofKey, election);
  const known = [...inTerms, ...overlaps.filter((breach) => breach.ofKey === ofKey)];
  const isNew = (breach: Breach) => !known.some(({ from, to }) => from <= breach.to && breach.from <= to);
  return [...inTerms, ...alternating(lines, ofKey, election).filter(isNew)];
}
