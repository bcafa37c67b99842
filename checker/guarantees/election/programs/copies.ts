// The events that the copies of a program add to an election's history.
import type { Operation } from '../../../history/history.ts';
import { shown } from '../../../history/values.ts';
import { slot } from '../../../slot.ts';
import type { ElectorCall } from '../terms/campaigns.ts';
import { bad, clientOf, fieldOf, lengthIn, textIn } from '../terms/fields.ts';
import type { TimeSpan } from '../terms/time-spans.ts';

/** A line that arrived at `time`. Its own timestamp may show that it was written earlier, at `writtenAt`. */
export interface PrintedLine {
  client: string;
  call: number;
  time: number;
  writtenAt: number;
  text?: string;
}

/** What one copy did on one key. */
export interface Copy {
  /** With `work` alone, its terms only say that it has worked lately. */
  hasTerms: boolean;
  /** From each start until its first message to the store, or until its exit. */
  starts: TimeSpan[];
  /** When it was sent SIGTERM or SIGKILL. */
  signals: number[];
  work: PrintedLine[];
  late: PrintedLine[];
}

export const copyEvents = ['copy', 'work', 'late'];

export function addCopyEvent(
  copies: Map<string, Copy>,
  operation: Operation,
  { call, calledAt: time }: ElectorCall,
): void {
  const client = clientOf(operation);
  const copy = slot(copies, client, (): Copy => ({ hasTerms: true, starts: [], signals: [], work: [], late: [] }));
  if (operation.f === 'work' || operation.f === 'late') {
    copy[operation.f].push({
      client,
      call,
      time,
      writtenAt: time - (lengthIn(operation, 'ms') ?? 0),
      text: textIn(operation, 'text'),
    });
    return;
  }
  const state = fieldOf(operation, 'state');
  if (state === 'signalled') return void copy.signals.push(time);
  if (state !== 'starting' && state !== 'running' && state !== 'exited') {
    throw bad(operation, `has the state ${shown(state)}; a state is "starting", "running", "signalled" or "exited"`);
  }
  copy.hasTerms &&= fieldOf(operation, 'terms') !== false;
  const last = copy.starts.at(-1);
  if (last?.to === Infinity) last.to = time;
  if (state === 'starting') copy.starts.push({ from: time, to: Infinity });
}
