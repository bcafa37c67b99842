import { type Method, methodRules } from '../../adapters/methods.ts';
import type { Call } from '../../adapters/request-channel.ts';
import { describeCall, describeValue } from '../describe.ts';
import type { InstanceEvents } from '../instance.ts';
import { type Message, ProtocolEnd, protocolVersion } from './protocol.ts';

/** How many answered calls are remembered, to name one that is answered again. */
const remembered = 1000;

const expectedOf = (method: string): string =>
  method in methodRules && method !== 'watch' ? `, with ${methodRules[method as Method].expected}` : '';

/** The runner's end of the protocol. It takes the lines of one process, and lets only well-formed messages through. */
export class StdioClient {
  readonly end: ProtocolEnd;
  readonly #events: InstanceEvents;
  readonly #takesCalls: boolean;
  readonly #answered = new Map<unknown, Call>();
  /** The latest line that was not part of the protocol, if no reply has come since. */
  strayLine: string | undefined;

  /** `served` are the methods that the process may call, if it is ours. */
  constructor(write: (line: string) => void, events: InstanceEvents, served?: object) {
    this.end = new ProtocolEnd(write, served);
    this.#events = events;
    this.#takesCalls = served !== undefined;
  }

  /** The call that has waited longest, as the end of a sentence. */
  get during(): string {
    const call = [...this.end.channel.open.values()].find(({ method }) => method !== 'cancel');
    if (!call) return 'between calls';
    const name = call.method === 'start' ? 'start' : describeCall(call.method, call.args);
    return `during ${name}; expected a reply${expectedOf(call.method)}`;
  }

  receive(line: string): void {
    const text = line.trim();
    let message: Message | undefined;
    try {
      if (text.startsWith('{')) message = JSON.parse(text) as Message;
    } catch {
      if (/["']fencepost["']\s*:/.test(text)) return this.#refuse(line, 'a line that is not JSON');
    }
    if (message?.fencepost === undefined) {
      if (text === '') return;
      this.strayLine = text;
      return this.#events.log(`${line}\n`);
    }
    this.strayLine = undefined;
    if (message.fencepost !== protocolVersion) {
      return this.#refuse(line, `a line of another version of the protocol than ${protocolVersion}`);
    }
    const isCall = this.#takesCalls && 'method' in message;
    if (isCall || this.end.listeners.has(message.watch)) this.end.receive(message);
    else if ('watch' in message) this.#refuse(line, 'a change for a watch that nobody began');
    else this.#settle(message, line);
  }

  #settle({ id, result, error = null, notApplied = false }: Message, line: string): void {
    const call = this.end.channel.open.get(id);
    if (!call) {
      const earlier = this.#answered.get(id);
      if (!earlier) return this.#refuse(line, 'a reply without the id of an open call');
      this.#events.log(`${line}\n`);
      return this.#events.malfunction(
        `answered ${describeCall(earlier.method, earlier.args)} twice; expected one reply`,
      );
    }
    const wellFormed =
      error === null
        ? notApplied === false
        : typeof error === 'string' && typeof notApplied === 'boolean' && (result ?? null) === null;
    if (!wellFormed) return this.#refuse(line, 'a reply with neither just a "result" nor just an "error" in words');

    this.#answered.set(id, call).delete(call.id - remembered);
    this.end.receive({ id, result, error: error ?? undefined, notApplied });
  }

  #refuse(line: string, what: string): void {
    this.#events.log(`${line}\n`);
    this.#events.malfunction(`sent ${what}, ${describeValue(line)}, ${this.during}`);
  }
}
