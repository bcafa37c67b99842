// Reads the events of an election history, which docs/elections.md describes, into campaigns.
import { BadHistory, type Operation, type Outcome, type Value } from '../../../history/history.ts';
import { canonical, fieldsOf, shown } from '../../../history/values.ts';
import { parseToken, spellToken, type TokenParts } from '../../ownership/grants/token.ts';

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
  /** When the client was seen to have sent the store a message, as the leader. */
  sentAt: number[];
  cancel?: ElectorCall;
  resign?: ElectorCall;
}

/** A time for which a client did not run, or the store did not answer. Without a client, it held up everybody. */
export interface MeasuredStall {
  from: number;
  to: number;
  client?: string;
  ofStore: boolean;
}

export interface ElectionEvents {
  campaigns: Campaign[];
  stalls: MeasuredStall[];
  /** Whether the elector has `leads`. */
  checked: boolean;
  /** How long the store may take to serve again after a fault, and to pass on a dead leader's key. */
  recovery?: number;
  takeover?: number;
  /** The time of the last event. */
  end: number;
}

const known = ['campaign', 'leads', 'act', 'resign', 'cancel', 'wait', 'sent', 'stall', 'bounds', 'end'];

const bad = ({ f, line }: Operation, problem: string) => new BadHistory(`this ${f} ${problem}`, line);

function callOf(operation: Operation): ElectorCall {
  const { call, calledAt, outcome, error } = operation;
  const returnedAt = operation.return === undefined ? Infinity : operation.returnedAt;
  if (calledAt === undefined || returnedAt === undefined) {
    throw bad(operation, 'lacks a "time" on its call or its return; elections need one on every event, in nanoseconds');
  }
  if (returnedAt < calledAt) throw bad(operation, 'returns at an earlier "time" than it was called');
  return { call, return: operation.return ?? Infinity, calledAt, returnedAt, outcome, error };
}

/** A field of the return's value, or else of the call's. */
const fieldOf = ({ input, output }: Operation, field: string): Value =>
  fieldsOf(output)[field] ?? fieldsOf(input)[field] ?? null;

/** A field in milliseconds, as nanoseconds. */
function lengthOf(operation: Operation, field: string): number | undefined {
  const ms = fieldOf(operation, field);
  if (ms === null) return undefined;
  if (typeof ms === 'number' && ms >= 0) return ms * 1e6;
  throw bad(operation, `has the ${field} ${shown(ms)}, which is no number of milliseconds`);
}

function nameOf(operation: Operation, field: string): string | undefined {
  const name = fieldOf(operation, field);
  return typeof name === 'string' || typeof name === 'number' ? String(name) : undefined;
}

function campaignOf(operation: Operation, client: string): Campaign {
  const ttl = lengthOf(operation, 'ttlMs');
  if (!ttl) throw bad(operation, 'needs a ttlMs above 0, as in {"client": "c0", "owner": "a", "ttlMs": 3000}');
  const given = operation.outcome === 'ok' ? (fieldsOf(operation.output).token ?? null) : null;
  const token = parseToken(given);
  if (given !== null && !token) {
    throw bad(operation, `has the token ${shown(given)}; a token is an exact integer or "epoch:counter"`);
  }
  const owner = nameOf(operation, 'owner') ?? client;
  const askedTtl = lengthOf({ ...operation, output: null }, 'ttlMs') ?? ttl;
  return {
    ...callOf(operation),
    key: operation.key,
    client,
    owner,
    ttl,
    askedTtl,
    token,
    checks: [],
    acts: [],
    sentAt: [],
  };
}

function stallOf(operation: Operation): MeasuredStall {
  const length = lengthOf(operation, 'ms');
  if (length === undefined) throw bad(operation, 'does not say how many "ms" it lasted');
  const to = callOf(operation).calledAt - (lengthOf(operation, 'agoMs') ?? 0);
  return { from: to - length, to, client: nameOf(operation, 'client'), ofStore: fieldOf(operation, 'store') === true };
}

export function readElection(operations: readonly Operation[]): ElectionEvents {
  const events: ElectionEvents = { campaigns: [], stalls: [], checked: false, end: -Infinity };
  const latest = new Map<string, Campaign>();
  const firstTokens = new Map<string, TokenParts>();

  function begin(operation: Operation, client: string): Campaign {
    const campaign = campaignOf(operation, client);
    const { token } = campaign;
    const first = firstTokens.get(canonical(campaign.key)) ?? token;
    if (token && first) {
      if (first.length !== token.length) {
        const tokens = `has the token ${spellToken(token)}, which has no order with ${spellToken(first)}`;
        throw bad(operation, `${tokens}; give one key either integers or "epoch:counter"`);
      }
      firstTokens.set(canonical(campaign.key), first);
    }
    events.campaigns.push(campaign);
    return campaign;
  }

  function addToCampaign(operation: Operation, call: ElectorCall): void {
    const { f, key } = operation;
    const client = nameOf(operation, 'client') ?? nameOf(operation, 'owner');
    if (!client) throw bad(operation, 'names no client; its value must be like {"client": "c0", "owner": "a"}');
    const place = `${canonical(key)} ${client}`;
    if (f === 'campaign') return void latest.set(place, begin(operation, client));

    const campaign = latest.get(place);
    if (!campaign) throw bad(operation, `comes before any campaign of ${client} for that key`);
    if (f === 'resign' || f === 'cancel') campaign[f] ??= call;
    if (f === 'sent') campaign.sentAt.push(call.calledAt);
    if (f !== 'leads' && f !== 'act') return;
    if (campaign.outcome !== 'ok' || campaign.return > call.call) {
      throw bad(operation, `belongs to a campaign of ${client} that has not won`);
    }
    campaign[f === 'act' ? 'acts' : 'checks'].push(call);
  }

  const endCall = operations.findLast(({ f }) => f === 'end')?.call ?? Infinity;
  for (const recorded of operations) {
    // The end of a run closes every open call as `info`. A `leads` that was cut off in that way did not throw.
    const isCutOff = recorded.outcome === 'info' && recorded.return! > endCall;
    const operation = isCutOff ? { ...recorded, return: undefined, returnedAt: undefined } : recorded;
    const { f, line } = operation;
    if (!known.includes(f)) {
      throw new BadHistory(`the model election knows ${known.join(', ')}, but not ${shown(f)}`, line);
    }
    if (operation.outcome === 'ok' && operation.output === false) {
      throw bad(operation, 'ends in ok with the value false; record a no or a refusal as fail');
    }
    const call = callOf(operation);
    events.end = Math.max(events.end, operation.returnedAt ?? call.calledAt);
    events.checked ||= f === 'leads';
    if (f === 'stall') events.stalls.push(stallOf(operation));
    else if (f === 'bounds') {
      events.recovery = lengthOf(operation, 'recoveryMs');
      events.takeover = lengthOf(operation, 'takeoverMs');
    } else if (f !== 'end') addToCampaign(operation, call);
  }
  return events;
}
