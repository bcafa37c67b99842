import { cas, read } from '../../workloads/operations.ts';
import type { Actor } from './actor.ts';

/** A JSON value under one key. It changes by CAS only, so that a write which arrives late cannot undo a newer one. */
export class JsonRecord<Content> {
  readonly #actor: Actor;
  readonly #key: string;
  readonly #initial: Content;
  /** What the store holds, as far as the actor knows. */
  #text: string | null | undefined;

  constructor(actor: Actor, key: string, initial: Content) {
    this.#actor = actor;
    this.#key = key;
    this.#initial = initial;
  }

  /** Returns `undefined` if the read failed. */
  async read(): Promise<Content | undefined> {
    this.#text = undefined;
    const { type, value } = await read(this.#actor, this.#key);
    if (type === 'ok') this.#text = value as string | null;
    return this.#content();
  }

  /** Like `read`, but makes no call if the actor's last read or write showed the value. */
  async readCached(): Promise<Content | undefined> {
    return this.#content() ?? this.read();
  }

  /** Replaces what `read` or `readCached` last answered. */
  async replace(content: Content): Promise<'replaced' | 'mismatch' | 'failed'> {
    const [expected, next] = [this.#text, JSON.stringify(content)];
    if (expected === undefined) return 'failed';
    this.#text = undefined;
    const { type, error } = await cas(this.#actor, this.#key, expected, next);
    if (type === 'ok') this.#text = next;
    return type === 'ok' ? 'replaced' : error === 'mismatch' ? 'mismatch' : 'failed';
  }

  #content(): Content | undefined {
    if (this.#text === undefined) return undefined;
    return this.#text === null ? this.#initial : (JSON.parse(this.#text) as Content);
  }
}
