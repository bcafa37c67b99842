import { inspect } from 'node:util';
import { NotApplied } from './contract.ts';

export interface Call {
  id: number;
  method: string;
  args: unknown[];
}

export interface Reply {
  id: number;
  result?: unknown;
  error?: string;
  notApplied?: boolean;
}

type Methods<Remote> = Record<keyof Remote, (...args: never[]) => unknown>;

/** The class of an adapter's error may come from another copy of this package. */
export const isNotApplied = (error: unknown): error is Error => error instanceof Error && error.name === 'NotApplied';

/** One end of a channel between two processes. Each may call the other, and replies may come in any order. */
export class RequestChannel<Remote extends Methods<Remote> = Record<string, (...args: unknown[]) => unknown>> {
  /** The calls of this end that have no reply yet, the oldest first. */
  readonly open = new Map<unknown, Call & { resolve(result: unknown): void; reject(error: Error): void }>();
  nextId = 0;
  readonly #send: (message: Call | Reply) => void;
  readonly #serve: (call: Call) => unknown;
  #closedBy: Error | undefined;

  /** `serve` performs the calls of the other end. */
  constructor(send: (message: Call | Reply) => void, serve: (call: Call) => unknown = () => {}) {
    this.#send = send;
    this.#serve = serve;
  }

  call<Name extends keyof Remote & string>(
    method: Name,
    ...args: Parameters<Remote[Name]>
  ): Promise<Awaited<ReturnType<Remote[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#closedBy) throw this.#closedBy;
      const call = { id: this.nextId++, method, args };
      this.open.set(call.id, { ...call, resolve, reject });
      this.#send(call);
    });
  }

  /** A call whose outcome does not matter. */
  tell<Name extends keyof Remote & string>(method: Name, ...args: Parameters<Remote[Name]>): void {
    this.call(method, ...args).catch(() => {});
  }

  receive(message: Call | Reply): void {
    if ('method' in message) return void this.#reply(message);
    const { id, result, error, notApplied } = message;
    const call = this.open.get(id);
    this.open.delete(id);
    if (error === undefined) call?.resolve(result);
    else call?.reject(notApplied ? new NotApplied(error) : new Error(error));
  }

  /** Rejects the open calls, and every later one. */
  close(error: Error): void {
    this.#closedBy = error;
    for (const call of this.open.values()) call.reject(error);
    this.open.clear();
  }

  async #reply(call: Call): Promise<void> {
    const { id } = call;
    try {
      this.#send({ id, result: await this.#serve(call) });
    } catch (error) {
      this.#send({
        id,
        error: error instanceof Error ? error.message : inspect(error),
        notApplied: isNotApplied(error),
      });
    }
  }
}
