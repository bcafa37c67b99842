import { countWhile } from '../../../count-while.ts';
import type { FaultEffect } from '../../../history/fault-effects.ts';
import { type FaultWindow, timesOf } from '../../../history/fault-windows.ts';
import { slot } from '../../../slot.ts';
import type { Campaign } from './campaigns.ts';
import type { MeasuredStall } from './events.ts';
import { SpanIndex, type TimeSpan, uncovered } from './time-spans.ts';

/** A fault or a stall. */
interface Disturbance extends TimeSpan {
  /** The clients that it touched. Absent if it touched them all. */
  clients?: readonly string[];
}

export interface Fault extends Disturbance {
  kind: FaultEffect;
  window: FaultWindow;
}

export interface Stall extends Disturbance {
  /** A client's name, `the store` or `Fencepost`. */
  of: string;
}

export const touches = ({ clients }: Disturbance, client: string): boolean => clients?.includes(client) ?? true;

/** Jepsen names clients after nodes, so its kill or pause of a node may have stopped the client or only a server there. */
function madeNoCall(window: FaultWindow, campaigns: readonly Campaign[]): boolean {
  const { from, to } = timesOf(window);
  return !campaigns
    .filter(({ client }) => window.targets!.includes(client))
    .flatMap((campaign) => [campaign, campaign.resign ?? [], campaign.checks, campaign.acts].flat())
    .some(({ calledAt }) => calledAt > from && calledAt < to);
}

/** Where the history does not state the effect, a fault that is aimed at clients alone is one of theirs. */
function faultOf(window: FaultWindow, clients: ReadonlySet<string>, campaigns: readonly Campaign[]): Fault {
  const { targets } = window;
  const aimedAtClients = !!targets?.length && targets.every((target) => clients.has(target));
  const guess = aimedAtClients ? window.effectOnClients : undefined;
  const isRefuted = (guess === 'pause' || guess === 'crash') && !madeNoCall(window, campaigns);
  const kind = isRefuted ? 'link' : (guess ?? window.effect);
  return { ...timesOf(window), kind, window, clients: kind === 'servers' ? undefined : targets };
}

/** The faults and stalls of a history, to be asked which of them touched some clients at some time. */
export class Disturbances {
  readonly #faults: SpanIndex<Fault>;
  readonly #stalls: SpanIndex<Stall>;
  /** The pauses that did not land. Fencepost held back their clients' calls all the same. */
  readonly missedPauses: readonly Fault[];
  readonly #crashes = new Map<string, Fault[]>();

  constructor(
    windows: readonly FaultWindow[],
    stalls: readonly MeasuredStall[],
    campaigns: readonly Campaign[],
    lease: number,
  ) {
    const clients = new Set(campaigns.map(({ client }) => client));
    const faults = windows.map((window) => faultOf(window, clients, campaigns));
    // A pause that did not land may have stopped all of a client, a part or nothing. Like a stall, it excuses nothing.
    const isMissedPause = ({ kind, window }: Fault): boolean => kind === 'pause' && window.landed === false;
    this.missedPauses = faults.filter(isMissedPause);
    this.#faults = new SpanIndex(
      faults.filter((fault) => !isMissedPause(fault)),
      (fault) => fault,
    );
    const asStalls = this.missedPauses.flatMap(({ from, to, clients: paused = [] }) =>
      paused.map((client) => ({ from, to, client, ofStore: false })),
    );
    this.#stalls = new SpanIndex(
      [...stalls, ...asStalls].flatMap((stall) => this.#withoutFaults(stall, lease)),
      (stall) => stall,
    );
  }

  /** The faults that touched one of the clients, or the servers, in the span. They come in the order of their starts. */
  faults(clients: readonly string[], span: TimeSpan): Fault[] {
    return this.#faults.touching(span).filter((fault) => clients.some((client) => touches(fault, client)));
  }

  /** Likewise the stalls of those clients, of the store and of Fencepost. */
  stalls(clients: readonly string[], span: TimeSpan): Stall[] {
    return this.#stalls.touching(span).filter((stall) => clients.some((client) => touches(stall, client)));
  }

  /** When the process that made this campaign crashed. Infinity if it never did. */
  crashOf({ client, calledAt }: Campaign): number {
    const crashes = slot(this.#crashes, client, () =>
      this.#faults.all.filter((fault) => fault.kind === 'crash' && touches(fault, client)),
    );
    return crashes.at(countWhile(crashes, ({ from }) => from < calledAt))?.from ?? Infinity;
  }

  /** A paused client measures its pause as a stall, and so does the probe of a store under a fault. Those are none. */
  #withoutFaults({ from, to, client, ofStore }: MeasuredStall, lease: number): Stall[] {
    if (ofStore) {
      const isFault = this.#faults.touching({ from: from - lease, to }).some(({ kind }) => kind === 'servers');
      return isFault ? [] : [{ from, to, of: 'the store' }];
    }
    if (!client) return [{ from, to, of: 'Fencepost' }];
    const pauses = this.faults([client], { from, to }).filter(({ kind }) => kind === 'pause');
    return uncovered({ from, to }, pauses).map((span) => ({ ...span, of: client, clients: [client] }));
  }
}
