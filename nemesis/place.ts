// Faults that strike at a place, and the words for that.
import type { Message } from './rule.ts';
import type { Place } from './trigger.ts';

const suffixes: Record<string, string> = { one: 'st', two: 'nd', few: 'rd', other: 'th' };
const ordinals = new Intl.PluralRules('en', { type: 'ordinal' });

const phaseOf = ({ phase }: Place): string => phase.replace('-', ' ');

const requestAt = (place: Place): string =>
  `${place.number}${suffixes[ordinals.select(place.number)]} request while ${phaseOf(place)}`;

/** Goes on from "client c0 froze". */
export const atPlace = (place: Place): string =>
  place.request ? `at its ${requestAt(place)}` : `as it began ${phaseOf(place)}`;

/** Whether a message is what the server sends after the place's request, on its connection. Without a request, any will do. */
export const isReplyAt = ({ request }: Place, { direction, connection, number }: Message): boolean =>
  direction === 'to-client' && (!request || (connection === request.connection && number >= request.number));

/** Whether a message is the place's request. Without a request, any will do. */
export const isRequestAt = ({ request }: Place, { kind, number }: Message): boolean =>
  kind === 'request' && (!request || number === request.number);

/** The request at a client's place, or its reply, as the subject of a sentence. */
export const messageAt = (client: string, place: Place, which: 'request' | 'reply'): string =>
  place.request
    ? `${which === 'reply' ? 'the reply to ' : ''}${client}'s ${requestAt(place)}`
    : `the first message ${which === 'reply' ? 'to' : 'from'} ${client} while ${phaseOf(place)}`;
