// Sorts the events of an election, which checker/guarantees/README.md describes, by key and by campaign.
import { BadHistory, type Operation, type Value } from '../../../history/history.ts';
import { canonical, shown } from '../../../history/values.ts';
import { slot } from '../../../slot.ts';
import { spellToken, type TokenParts } from '../../ownership/grants/token.ts';
import { OpenCampaigns } from '../holders/reentries.ts';
import { addCopyEvent, type Copy, copyEvents } from '../programs/copies.ts';
import { callOf, type Campaign, campaignOf, type ElectorCall } from './campaigns.ts';
import { type Episode, episodeOf, linkRepeats, namesIn, noteWordsAtPlace } from './episode.ts';
import { bad, clientOf, fieldOf, lengthIn, numberIn, textIn } from './fields.ts';
import type { TimeSpan } from './time-spans.ts';

/** A request of a client, data from the server, or a line of the client's log. */
export interface Message {
  kind: 'sent' | 'received' | 'printed';
  time: number;
  text?: string;
}

/** A time for which a client did not run, or the store did not answer. Without a client, it held up everybody. */
export interface MeasuredStall extends TimeSpan {
  client?: string;
  ofStore: boolean;
}

export interface KeyEvents {
  key: Value;
  campaigns: Campaign[];
  /** By client, in the order of their times. */
  messages: Map<string, Message[]>;
  /** By client, if they are copies of a program. */
  copies: Map<string, Copy>;
  episode?: Episode;
  /** When its episode ended, or else the history. */
  end: number;
}

export interface ElectionEvents {
  keys: KeyEvents[];
  stalls: MeasuredStall[];
  /** The `names` of the electors that have `leads`. Where all clients run the same code, it has no name. */
  checked: Set<string | undefined>;
  /** How long the store may take to serve again after a fault, and to pass on a dead leader's key. */
  recovery?: number;
  takeover?: number;
  /** The longest that a term was meant to last, for a lock that does not renew. */
  work?: number;
  /** How many clients may hold a key at once. */
  permits: number;
  /** In a rollout, what the code of each client is known by. */
  names: Map<string, string>;
  /** How many episodes were planned. */
  planned?: number;
}

const calls = ['campaign', 'leads', 'act', 'resign'];
const ofClients = ['cancel', 'wait', 'phase', 'sent', 'received', 'printed'];
const known = new Set([...calls, ...ofClients, 'episode', 'episode-end', 'stall', 'bounds', 'end', ...copyEvents]);

function stallOf(operation: Operation, { calledAt }: ElectorCall): MeasuredStall {
  const length = lengthIn(operation, 'ms');
  if (length === undefined) throw bad(operation, 'does not say how many "ms" it lasted');
  const to = calledAt - (lengthIn(operation, 'agoMs') ?? 0);
  return { from: to - length, to, client: textIn(operation, 'client'), ofStore: fieldOf(operation, 'store') === true };
}

function permitsIn(operation: Operation): number {
  const permits = fieldOf(operation, 'permits') ?? 1;
  if (typeof permits === 'number' && Number.isInteger(permits) && permits >= 1) return permits;
  throw bad(operation, `has the permits ${shown(permits)}, which is no whole number from 1 up`);
}

class KeyReader {
  readonly events: KeyEvents;
  readonly #latest = new Map<string, OpenCampaigns>();
  #firstToken: TokenParts | undefined;

  constructor(key: Value) {
    this.events = { key, campaigns: [], messages: new Map(), copies: new Map(), end: Infinity };
  }

  add(operation: Operation, call: ElectorCall): void {
    const { events } = this;
    const { f } = operation;
    if (f === 'campaign') this.#begin(operation);
    else if (copyEvents.includes(f)) addCopyEvent(events.copies, operation, call);
    else if (f === 'episode') events.episode = episodeOf(operation, call.calledAt);
    else if (f === 'episode-end') {
      if (!events.episode) throw bad(operation, 'comes before any episode on that key');
      events.episode.finished = fieldOf(operation, 'finished') === true;
      events.end = call.calledAt;
    } else if (f === 'sent' || f === 'received' || f === 'printed') {
      const text = textIn(operation, f === 'printed' ? 'text' : 'words');
      slot(events.messages, clientOf(operation), () => []).push({ kind: f, time: call.calledAt, text });
      if (f === 'sent' && events.episode) noteWordsAtPlace(events.episode, operation);
    } else if (f !== 'phase') this.#addToCampaign(operation, call);
  }

  #begin(operation: Operation): void {
    const campaign = campaignOf(operation);
    if (fieldOf(operation, 'reentry') === true) return this.#latestOf(operation).reenter(campaign, operation);
    const { token } = campaign;
    const first = (this.#firstToken ??= token);
    if (token && first && first.length !== token.length) {
      const tokens = `has the token ${spellToken(token)}, which has no order with ${spellToken(first)}`;
      throw bad(operation, `${tokens}; give one key either integers or "epoch:counter"`);
    }
    this.events.campaigns.push(campaign);
    this.#latest.set(campaign.client, new OpenCampaigns(campaign));
  }

  #latestOf(operation: Operation): OpenCampaigns {
    const client = clientOf(operation);
    const latest = this.#latest.get(client);
    if (!latest) throw bad(operation, `comes before any campaign of ${client} for that key`);
    return latest;
  }

  #addToCampaign(operation: Operation, call: ElectorCall): void {
    const { f } = operation;
    const latest = this.#latestOf(operation);
    const campaign = latest.outer;
    if (f === 'resign' || f === 'cancel') latest[f](call, operation);
    if (f !== 'leads' && f !== 'act') return;
    if (campaign.outcome !== 'ok' || campaign.return > call.call) {
      throw bad(operation, `belongs to a campaign of ${campaign.client} that has not won`);
    }
    campaign[f === 'act' ? 'acts' : 'checks'].push(call);
  }
}

const stillOpen = (operation: Operation): Operation => ({
  ...operation,
  outcome: 'info',
  return: undefined,
  returnedAt: undefined,
});

/** Throws `BadHistory` at an event that does not belong in an election's history. */
export function readElection(operations: readonly Operation[]): ElectionEvents {
  const events: Omit<ElectionEvents, 'keys'> = { stalls: [], checked: new Set(), names: new Map(), permits: 1 };
  const readers = new Map<string, KeyReader>();
  const episodeEnds = new Map(
    operations.filter(({ f }) => f === 'episode-end').map(({ key, call }) => [canonical(key), call]),
  );
  const runEnd = operations.findLast(({ f }) => f === 'end')?.call ?? Infinity;
  let lastTime = -Infinity;
  for (const operation of operations) {
    const { f, key, line, outcome } = operation;
    if (!known.has(f)) {
      throw new BadHistory(`the model election knows ${[...known].join(', ')}, but not ${shown(f)}`, line);
    }
    if (outcome === 'ok' && operation.output === false) {
      throw bad(operation, 'ends in ok with the value false; record a no or a refusal as fail');
    }
    const call = callOf(operation);
    // The end of a run closes every open call as `info`. A `leads` that was cut off in that way did not throw.
    const isCutOff = outcome === 'info' && call.return > runEnd;
    lastTime = Math.max(lastTime, isCutOff ? call.calledAt : (operation.returnedAt ?? call.calledAt));
    if (f === 'episode' || f === 'bounds')
      for (const pair of Object.entries(namesIn(operation))) events.names.set(...pair);
    if (f === 'leads') events.checked.add(events.names.get(clientOf(operation)));
    if (f === 'stall') events.stalls.push(stallOf(operation, call));
    else if (f === 'end') events.planned = numberIn(operation, 'planned');
    else if (f === 'bounds') {
      events.recovery = lengthIn(operation, 'recoveryMs');
      events.takeover = lengthIn(operation, 'takeoverMs');
      events.work = lengthIn(operation, 'workMs');
      events.permits = permitsIn(operation);
    } else {
      const name = canonical(key);
      const episodeEnd = episodeEnds.get(name) ?? Infinity;
      if (call.call > episodeEnd) continue;
      const reader = slot(readers, name, () => new KeyReader(key));
      if (isCutOff || (call.call < episodeEnd && call.return > episodeEnd)) {
        reader.add(stillOpen(operation), callOf(stillOpen(operation)));
      } else reader.add(operation, call);
    }
  }
  const keys = [...readers.values()].map((reader) => ({
    ...reader.events,
    end: Math.min(reader.events.end, lastTime),
  }));
  linkRepeats(keys.flatMap(({ episode }) => episode ?? []));
  return { ...events, keys };
}
