import type { Operation, Outcome, Value } from '../../../history/history.ts';
import { fieldsOf, shown } from '../../../history/values.ts';
import { parseToken, type TokenParts } from '../../ownership/grants/token.ts';
import type { Mode } from '../holders/coexist.ts';
import { bad, clientOf, fieldOf, lengthIn, textIn } from './fields.ts';

/** A call to an elector, or an act. Times are nanoseconds. A call that never ended returns at infinity. */
export interface ElectorCall {
  call: number;
  return: number;
  calledAt: number;
  returnedAt: number;
  outcome: Outcome;
  /** What it threw. */
  error?: Value;
}

/** One call of `campaign`, with all that its client did about that key before its next campaign. */
export interface Campaign extends ElectorCall {
  key: Value;
  client: string;
  owner: string;
  /** The TTL that the store granted, or else the one that was asked for. */
  ttl: number;
  askedTtl: number;
  token?: TokenParts;
  /** The calls of `leads`. */
  checks: ElectorCall[];
  acts: ElectorCall[];
  cancel?: ElectorCall;
  /** Of a holder that re-entered, its last resign. */
  resign?: ElectorCall;
  mode?: Mode;
  reentries: Campaign[];
  innerResigns: ElectorCall[];
  /** When a writer that had re-entered as a reader began to give up writing. */
  downgradedAt?: number;
}

export function modeIn(operation: Operation): Mode | undefined {
  const mode = fieldOf(operation, 'mode') ?? undefined;
  if (mode === undefined || mode === 'read' || mode === 'write') return mode;
  throw bad(operation, `has the mode ${shown(mode)}; a mode is "read" or "write"`);
}

export function callOf(operation: Operation): ElectorCall {
  const { call, calledAt, outcome, error } = operation;
  const returnedAt = operation.return === undefined ? Infinity : operation.returnedAt;
  if (calledAt === undefined || returnedAt === undefined) {
    throw bad(operation, 'lacks a "time" on its call or its return; elections need one on every event, in nanoseconds');
  }
  if (returnedAt < calledAt) throw bad(operation, 'returns at an earlier "time" than it was called');
  return { call, return: operation.return ?? Infinity, calledAt, returnedAt, outcome, error };
}

export function campaignOf(operation: Operation): Campaign {
  const client = clientOf(operation);
  const ttl = lengthIn(operation, 'ttlMs');
  if (!ttl) throw bad(operation, 'needs a ttlMs above 0, as in {"client": "c0", "owner": "a", "ttlMs": 3000}');
  const given = operation.outcome === 'ok' ? (fieldsOf(operation.output).token ?? null) : null;
  const token = parseToken(given);
  if (given !== null && !token) {
    throw bad(operation, `has the token ${shown(given)}; a token is an exact integer or "epoch:counter"`);
  }
  const owner = textIn(operation, 'owner') ?? client;
  const askedTtl = lengthIn({ ...operation, output: null }, 'ttlMs') ?? ttl;
  const later = { checks: [], acts: [], reentries: [], innerResigns: [] };
  return {
    ...callOf(operation),
    key: operation.key,
    client,
    owner,
    ttl,
    askedTtl,
    token,
    mode: modeIn(operation),
    ...later,
  };
}
