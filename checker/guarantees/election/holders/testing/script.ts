// Adds modes and re-entries to the histories of ../../testing/script.ts.
import { term, waits } from '../../testing/script.ts';

const withFields = (events, fields) => events.map((event) => ({ ...event, value: { ...event.value, ...fields } }));

export const inMode = (mode, events) => withFields(events, { mode });

export const reenters = (client, at, mode?) => withFields(term(client, at, { asked: at }), { mode, reentry: true });

export const failsToReenter = (client, at, until, { mode, cancel } = {}) =>
  withFields(waits(client, at, until, { cancel }), { mode, reentry: true });

export const resigns = (client, at, mode?) =>
  inMode(mode, term(client, at, { resign: at })).filter(({ f }) => f === 'resign');
