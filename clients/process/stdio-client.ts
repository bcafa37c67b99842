// The runner's side of the JSON Lines protocol that docs/adapters.md describes.
import { NotApplied } from '../../adapters/contract.ts';
import { answers, type Method } from '../answers.ts';
import type { InstanceEvents } from '../instance.ts';
import { describeValue, describeCall } from '../describe.ts';

/** The value of the field `fencepost`, which marks every line of the protocol. */
const protocolVersion = 1;

export const protocolLine = (message: object): string =>
  `${JSON.stringify({ fencepost: protocolVersion, ...message })}\n`;

type Message = Record<string, unknown>;
type Listener = (key: unknown, value: unknown) => void;

interface SentCall {
  method: string;
  args: unknown[];
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** How many answered calls are remembered, to name one that is answered again. */
const remembered = 1000;

const expectedOf = (method: string): string =>
  method in answers && method !== 'watch' ? `, with ${answers[method as Method].expected}` : '';

/** Matches one process's replies to its calls. */
export class StdioClient {
  readonly #send: (line: string) => void;
  readonly #events: InstanceEvents;
  readonly #open = new Map<unknown, SentCall>();
  readonly #answered = new Map<unknown, SentCall>();
  /** By the id of the call that began the watch. */
  readonly #listeners = new Map<unknown, Listener>();
  #nextId = 0;
  /** The latest line that was not part of the protocol, if no reply has come since. */
  strayLine: string | undefined;

  constructor(send: (line: string) => void, events: InstanceEvents) {
    this.#send = send;
    this.#events = events;
  }

  /** The call that has waited longest, as the end of a sentence. */
  get during(): string {
    const call = [...this.#open.values()].find(({ method }) => method !== 'cancel');
    if (!call) return 'between calls';
    const name = call.method === 'start' ? 'start' : describeCall(call.method, call.args);
    return `during ${name}; expected a reply${expectedOf(call.method)}`;
  }

  call(method: string, args: unknown[]): Promise<unknown> {
    const id = this.#nextId++;
    return new Promise((resolve, reject) => {
      this.#open.set(id, { method, args, resolve, reject });
      this.#send(protocolLine({ id, method, args }));
    });
  }

  async watch(prefix: unknown, listener: Listener): Promise<() => void> {
    const id = this.#nextId;
    this.#listeners.set(id, listener);
    await this.call('watch', [prefix]);
    return () => {
      // Changes that are already on their way are no mistake.
      this.#listeners.set(id, () => {});
      this.call('unwatch', [id]).catch(() => {});
    };
  }

  campaign(key: unknown, owner: unknown, ttlMs: unknown, signal: AbortSignal): Promise<unknown> {
    const id = this.#nextId;
    const answer = this.call('campaign', [key, owner, ttlMs]);
    const cancel = (): void => void this.call('cancel', [id]).catch(() => {});
    if (signal.aborted) cancel();
    else signal.addEventListener('abort', cancel);
    return answer.finally(() => signal.removeEventListener('abort', cancel));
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
    if (!('watch' in message)) return this.#settle(message, line);
    const listener = this.#listeners.get(message.watch);
    if (listener) listener(message.key, message.value);
    else this.#refuse(line, 'a change for a watch that nobody began');
  }

  #settle({ id, result, error = null, notApplied = false }: Message, line: string): void {
    const call = this.#open.get(id);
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

    this.#open.delete(id);
    this.#answered.set(id, call).delete((id as number) - remembered);
    if (typeof error !== 'string') call.resolve(result);
    else call.reject(notApplied ? new NotApplied(error) : new Error(error));
  }

  #refuse(line: string, what: string): void {
    this.#events.log(`${line}\n`);
    this.#events.malfunction(`sent ${what}, ${describeValue(line)}, ${this.during}`);
  }
}
