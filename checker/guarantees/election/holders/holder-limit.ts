import { duration } from '../../../history/duration.ts';
import type { ViolationText } from '../../ledger.ts';
import { campaigned, inOrder, keyName, lasted, won } from '../story.ts';
import type { TermOverlap } from '../terms/term-overlaps.ts';
import { lengthOf } from '../terms/time-spans.ts';
import { holderAt } from './holdings.ts';

const listed = (names: readonly string[]): string => new Intl.ListFormat('en-GB').format(names);

/** `cause` is what the same overlap would say of a plain lock. */
export function describeHolders(overlap: TermOverlap, permits: number, cause: readonly string[]): ViolationText {
  const { holders, later, anomaly, from } = overlap;
  const [key, length] = [keyName(later.key), duration(lengthOf(overlap))];
  const roles = holders.map((term) => (holderAt(term, from).mode === 'read' ? 'reader' : 'writer'));
  const names = holders.map(({ client }, at) => (permits > 1 ? client : `the ${roles[at]} ${client}`));
  const who = roles.includes('reader') ? 'a writer and a reader' : 'two writers';
  return {
    headline:
      permits > 1
        ? `${holders.length} clients held ${key} for ${length}, with ${permits} permits`
        : `${who} held ${key} for ${length}`,
    explanation: [`For at least ${length}, ${listed(names)} each believed that they held the key.`, ...cause].join(' '),
    story: inOrder([
      ...(anomaly === 'late-grant' ? [campaigned(later)] : []),
      ...holders.flatMap((term) => [won(term), ...lasted(term)]),
    ]),
  };
}
