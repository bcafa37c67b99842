import { countWhile } from '../../../count-while.ts';
import type { FaultEffect } from '../../../history/fault-effects.ts';
import { type FaultWindow, timesOf } from '../../../history/fault-windows.ts';
import { slot } from '../../../slot.ts';
import type { Campaign, ElectionEvents, MeasuredStall } from './campaigns.ts';
import { coveredTime, lengthOf, SpanIndex, type TimeSpan, uncovered } from './time-spans.ts';

/** A fault or a stall. */
export interface Disturbance extends TimeSpan {
  kind: FaultEffect | 'stall' | 'store-stall';
  /** The clients that it touched. Absent if it touched them all. */
  clients?: readonly string[];
  description: string;
  /** What ended a fault, as a clause. */
  ending?: string;
}

export const isStall = ({ kind }: Disturbance): boolean => kind === 'stall' || kind === 'store-stall';

export const isFault = (disturbance: Disturbance): boolean => !isStall(disturbance);

const touches = ({ clients }: Disturbance, client: string): boolean => clients?.includes(client) ?? true;

/** Jepsen names clients after nodes, so its kill or pause of a node may have stopped the client or only a server there. */
function madeNoCall(window: FaultWindow, campaigns: readonly Campaign[]): boolean {
  const { from, to } = timesOf(window);
  return !campaigns
    .filter(({ client }) => window.targets!.includes(client))
    .flatMap((campaign) => [campaign, campaign.resign ?? [], campaign.checks, campaign.acts].flat())
    .some(({ calledAt }) => calledAt > from && calledAt < to);
}

/** Where the history does not state the effect, a fault that is aimed at clients alone is one of theirs. */
function disturbanceOf(window: FaultWindow, clients: ReadonlySet<string>, campaigns: readonly Campaign[]): Disturbance {
  const { name, description, targets, healing = `the ${name} ended` } = window;
  const aimedAtClients = !!targets?.length && targets.every((target) => clients.has(target));
  const guess = aimedAtClients ? window.effectOnClients : undefined;
  const isRefuted = (guess === 'pause' || guess === 'crash') && !madeNoCall(window, campaigns);
  const kind = isRefuted ? 'link' : (guess ?? window.effect);
  return { ...timesOf(window), kind, description, ending: healing, clients: kind === 'servers' ? undefined : targets };
}

/** A client cannot tell that it was paused on purpose, and measures that as a stall. Only the rest of it is one. */
function disturbancesOfStall(stall: MeasuredStall, faults: SpanIndex<Disturbance>): Disturbance[] {
  const { client, ofStore } = stall;
  const pauses = faults.touching(stall).filter((one) => one.kind === 'pause' && client && touches(one, client));
  const description = `${ofStore ? 'the store' : (client ?? 'the runner')} stalled`;
  return uncovered(stall, pauses).map((span) => ({
    ...span,
    kind: ofStore ? 'store-stall' : 'stall',
    clients: client ? [client] : undefined,
    description,
  }));
}

/** The faults and stalls of a history, to be asked which of them touched a client at some time. */
export class Disturbances {
  readonly faults: SpanIndex<Disturbance>;
  readonly #all: SpanIndex<Disturbance>;
  readonly #crashes = new Map<string, Disturbance[]>();

  constructor(windows: readonly FaultWindow[], { campaigns, stalls }: ElectionEvents) {
    const clients = new Set(campaigns.map(({ client }) => client));
    const faults = windows.map((window) => disturbanceOf(window, clients, campaigns));
    this.faults = new SpanIndex(faults, (one) => one);
    const stalled = stalls.flatMap((stall) => disturbancesOfStall(stall, this.faults));
    this.#all = new SpanIndex([...faults, ...stalled], (one) => one);
  }

  /** Those that touched the client, or the store, at some time in the span. They come in the order of their starts. */
  touching(client: string, span: TimeSpan): Disturbance[] {
    return this.#all.touching(span).filter((one) => touches(one, client));
  }

  /** When the process that made this campaign crashed. Infinity if it never did. */
  crashOf({ client, calledAt }: Campaign): number {
    const crashes = slot(this.#crashes, client, () =>
      this.faults.all.filter((one) => one.kind === 'crash' && touches(one, client)),
    );
    return crashes.at(countWhile(crashes, ({ from }) => from < calledAt))?.from ?? Infinity;
  }

  /** How much of the span one of these clients, or the store, spent stalled. */
  stalledTime(clients: readonly string[], span: TimeSpan, counts = isStall): number {
    const stalls = clients.flatMap((client) => this.touching(client, span)).filter(counts);
    return coveredTime(span, stalls);
  }

  /** Whether the stalls in a span could cost a leader its lease, if it renews at the last moment. */
  couldCostLease({ client, ttl }: Campaign, span: TimeSpan, counts = isStall): boolean {
    const stalls = this.touching(client, span).filter(counts);
    return stalls.some((stall) => lengthOf(stall) >= 0.1 * ttl) || coveredTime(span, stalls) >= 0.3 * ttl;
  }
}
