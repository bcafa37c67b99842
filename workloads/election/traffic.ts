import type { Data } from '../../nemesis/cluster.ts';
import type { Candidate } from './candidate.ts';
import type { Phase } from './script.ts';
import type { Setting } from './setting.ts';

export interface SentRequest {
  phase: Phase;
  /** Counts from 1 each time that the phase begins. */
  number: number;
  time: number;
  /** How long the phase had lasted. */
  ageMs: number;
  connection: number;
  /** The same for requests that look alike: their first words without numbers, or else their length. */
  shape: string;
  /** How long the server took to send something back on its connection, if it did before the next request there. */
  replyMs?: number;
}

/** One stay of a client in a phase. */
export interface PhaseTraffic {
  phase: Phase;
  beganAt: number;
  requests: SentRequest[];
  /** Whether the server sent something before the first request. */
  heardFirst: boolean;
}

/** A client that polls without rest, or prints without end, must not fill the history. */
const recorded = { perLease: 100, firstOfPhase: 20, lines: 200 };

/**
 * Follows one candidate through its phases. Of a `victim` it records the phases, the messages and the printed lines, and
 * offers each place to the faults. Of a `rival` it records only when messages passed while it campaigned.
 */
export class Traffic {
  readonly stays: PhaseTraffic[] = [];
  /** Is told of each request, and may hold it. */
  onRequest: ((request: SentRequest) => Promise<void> | undefined) | undefined;
  readonly #candidate: Candidate;
  readonly #key: string;
  readonly #setting: Setting;
  readonly #recordedAt = { sent: -Infinity, received: -Infinity };
  readonly #isVictim: boolean;
  #lines = 0;

  constructor(candidate: Candidate, role: 'victim' | 'rival', key: string, setting: Setting) {
    this.#isVictim = role === 'victim';
    this.#candidate = candidate;
    this.#key = key;
    this.#setting = setting;
    candidate.client.watch({
      sent: (data) => this.#sent(data),
      received: (data) => this.#received(data),
      printed: (text) => this.#isVictim && this.#lines++ < recorded.lines && this.#log('printed', { text }),
    });
  }

  get requests(): SentRequest[] {
    return this.stays.flatMap(({ requests }) => requests);
  }

  /** Notes a new phase. If a fault waited for that, it returns the moment at which the fault is in force. */
  update(mustWait: boolean): Promise<void> | undefined {
    const { state, client } = this.#candidate;
    const last = this.stays.at(-1)?.phase;
    const hasWaited = last === 'waiting' || last === 'taking-over';
    const ofCampaign = mustWait ? 'waiting' : hasWaited ? 'taking-over' : 'campaigning';
    const phase = state === 'campaigning' ? ofCampaign : state;
    if (phase === 'idle' || phase === last) return undefined;
    this.stays.push({ phase, beganAt: this.#setting.context.clock.now(), requests: [], heardFirst: false });
    if (!this.#isVictim) return undefined;
    this.#log('phase', { phase });
    return client.reach({ phase, number: 0 });
  }

  #sent({ connection, number: onLink, words, bytes }: Data): Promise<void> | undefined {
    const stay = this.stays.at(-1);
    if (!stay) return undefined;
    const { phase, requests, beganAt } = stay;
    const [time, number] = [this.#setting.context.clock.now(), requests.length + 1];
    const shape = words?.replaceAll(/\d+/g, '').split(' ', 2).join(' ') ?? String(bytes);
    const request = { phase, number, time, ageMs: time - beganAt, connection, shape };
    requests.push(request);
    if (this.#isDue('sent')) this.#log('sent', { phase, number, ...(this.#isVictim && words && { words }) });
    if (!this.#isVictim) return undefined;
    const place = { phase, number, request: { connection, number: onLink } };
    return this.#candidate.client.reach(place) ?? this.onRequest?.(request);
  }

  #received({ connection, words }: Data): void {
    const stay = this.stays.at(-1);
    if (!stay) return;
    stay.heardFirst ||= stay.requests.length === 0;
    const request = stay.requests.findLast((one) => one.connection === connection);
    if (request) request.replyMs ??= this.#setting.context.clock.now() - request.time;
    if (this.#isDue('received')) this.#log('received', this.#isVictim && words ? { words } : {});
  }

  #isDue(f: 'sent' | 'received'): boolean {
    const { context, leaseMs } = this.#setting;
    if (!this.#isVictim && this.#candidate.state !== 'campaigning') return false;
    const isEarly = this.stays.at(-1)!.requests.length <= recorded.firstOfPhase;
    if (!isEarly && context.clock.now() - this.#recordedAt[f] < leaseMs / recorded.perLease) return false;
    this.#recordedAt[f] = context.clock.now();
    return true;
  }

  #log(f: string, fields: Record<string, string | number>): void {
    const { client } = this.#candidate;
    client.log({ f, key: this.#key, value: { client: client.name, ...fields } });
  }
}
