// The JSON Lines protocol of bridges/README.md: how the adapter's methods become messages, and back.
import { type AnyCall, type Method } from '../../adapters/methods.ts';
import { type Call, RequestChannel } from '../../adapters/request-channel.ts';

/** The value of the field `fencepost`, which marks every line of the protocol. */
export const protocolVersion = 1;

export type Message = Record<string, unknown>;

export const isRecord = (value: unknown): value is Message =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * What an elector's process lists in its reply to `start`, if it understands the further arguments that an option brings.
 * One that does not would take readers for writers, or re-enter on another thread and wait for itself.
 */
export const features = [
  { name: 'modes', option: 'modes', value: 'read-write', needs: 'a campaign that takes the mode' },
  { name: 'reentry', option: 'reentrant', value: 'on', needs: 'a campaign that can be re-entered' },
] as const;

interface Translation {
  toJson(answer: unknown): unknown;
  fromJson(result: unknown): unknown;
}

const grant: Translation = {
  toJson(answer) {
    if (!isRecord(answer)) return answer;
    const { token, ttlMs } = answer;
    return typeof token === 'bigint' ? { token: String(token), ttlMs, tokenIsBigInt: true } : { token, ttlMs };
  },
  fromJson(result) {
    if (!isRecord(result)) return result;
    // Most languages have no `undefined`, and send `null` for a missing token or TTL.
    const { tokenIsBigInt, ...fields } = Object.fromEntries(
      Object.entries(result).filter(([, value]) => value !== null),
    );
    return tokenIsBigInt ? { ...fields, token: BigInt(fields.token as string) } : fields;
  },
};

/** The answers that JSON cannot carry as they are. */
const translations: Partial<Record<string, Translation>> = {
  getWithPrefix: {
    toJson: (found) => Object.fromEntries(found as Map<string, string>),
    fromJson: (found) => (isRecord(found) ? new Map(Object.entries(found)) : found),
  },
  acquire: grant,
  campaign: grant,
} satisfies Partial<Record<Method, Translation>>;

/** Either end of the protocol. A module's process has both roles, since `context.store` stays in the runner. */
export class ProtocolEnd {
  readonly channel: RequestChannel;
  /** The listeners of this end's watches, by the id of the call that began each. */
  readonly listeners = new Map<unknown, AnyCall>();
  readonly #send: (message: object) => void;
  readonly #served: Record<string, AnyCall>;
  /** What ends each watch or campaign of the other end, by its id. */
  readonly #stops = new Map<unknown, () => void>();

  /** `served` are the methods that the other end may call. */
  constructor(write: (line: string) => void, served: object = {}) {
    this.#send = (message) => write(`${JSON.stringify({ fencepost: protocolVersion, ...message })}\n`);
    this.#served = served as Record<string, AnyCall>;
    this.channel = new RequestChannel(this.#send, (call) => this.#serve(call));
  }

  /** An object whose methods call those of the other end. */
  remote(names: readonly string[]): object {
    return Object.fromEntries(names.map((name) => [name, (...args: unknown[]) => this.#call(name, args)]));
  }

  receive(message: Message): void {
    if ('watch' in message) this.listeners.get(message.watch)?.(message.key, message.value);
    else this.channel.receive(message as unknown as Call);
  }

  async #call(method: string, args: unknown[]): Promise<unknown> {
    if (method === 'watch') return this.#watch(args[0], args[1] as AnyCall);
    const result = await (method === 'campaign' ? this.#campaign(args) : this.channel.call(method, ...args));
    return translations[method] ? translations[method].fromJson(result) : result;
  }

  async #watch(prefix: unknown, listener: AnyCall): Promise<() => void> {
    const id = this.channel.nextId;
    this.listeners.set(id, listener);
    await this.channel.call('watch', prefix);
    return () => {
      // Changes that are already on their way are no mistake.
      this.listeners.set(id, () => {});
      this.channel.tell('unwatch', id);
    };
  }

  #campaign([key, owner, ttlMs, given, ...hold]: unknown[]): Promise<unknown> {
    const [id, signal] = [this.channel.nextId, given as AbortSignal];
    const result = this.channel.call('campaign', key, owner, ttlMs, ...hold);
    const cancel = (): void => this.channel.tell('cancel', id);
    if (signal.aborted) cancel();
    else signal.addEventListener('abort', cancel);
    return result.finally(() => signal.removeEventListener('abort', cancel));
  }

  async #serve({ id, method, args }: Call): Promise<unknown> {
    if (method === 'unwatch' || method === 'cancel') return this.#stops.get(args[0])?.();
    if (method === 'watch') {
      const listener = (key: unknown, value: unknown): void => this.#send({ watch: id, key, value });
      const stop = (await this.#served.watch(args[0], listener)) as AnyCall;
      return void this.#stops.set(id, () => void stop());
    }
    if (method === 'campaign') {
      const cancelled = new AbortController();
      this.#stops.set(id, () => cancelled.abort());
      args.splice(3, 0, cancelled.signal);
    }
    try {
      const answer = await this.#served[method](...args);
      return translations[method] ? translations[method].toJson(answer) : answer;
    } finally {
      this.#stops.delete(id);
    }
  }
}
