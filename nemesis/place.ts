// The words for a fault that strikes at a place.
import type { Place } from './trigger.ts';

const suffixes: Record<string, string> = { one: 'st', two: 'nd', few: 'rd', other: 'th' };
const ordinals = new Intl.PluralRules('en', { type: 'ordinal' });

const phaseOf = ({ phase }: Place): string => phase.replace('-', ' ');

const requestAt = (place: Place): string =>
  `${place.number}${suffixes[ordinals.select(place.number)]} request while ${phaseOf(place)}`;

/** Goes on from "client c0 froze". */
export const atPlace = (place: Place): string =>
  place.request ? `at its ${requestAt(place)}` : `as it began ${phaseOf(place)}`;

/** The request at a client's place, or its reply, as the subject of a sentence. */
export const messageAt = (client: string, place: Place, which: 'request' | 'reply'): string =>
  place.request
    ? `${which === 'reply' ? 'the reply to ' : ''}${client}'s ${requestAt(place)}`
    : `the first message ${which === 'reply' ? 'to' : 'from'} ${client} while ${phaseOf(place)}`;
