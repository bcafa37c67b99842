import type { Clock } from '../nemesis/clock.ts';
import type { Data, Heal, Link, LinkWatcher } from '../nemesis/cluster.ts';
import type { Direction, Ending, Kind, Message, Rule } from '../nemesis/rule.ts';

/** One connection of a link. */
export interface LinkConnection {
  readonly id: number;
  readonly host: string;
  /** The number of its latest request. */
  latest: number;
  reset(): void;
}

/** Takes a message that no rule holds any more. `ending` is set if it must be withheld. */
type Arrive = (ending?: Ending) => void;

/** What a link knows of a message. `content` is asked for only if somebody watches. */
export interface Passing {
  kind: Kind;
  direction: Direction;
  /** By default that of its connection's latest request. */
  number?: number;
  content?: () => Pick<Data, 'bytes' | 'words'>;
}

interface RuleInForce {
  rule: Rule;
  /** A function for each message that it holds now, oldest first, which lets that message go. */
  held: Set<() => void>;
  landed: boolean;
}

/** What the real and the simulated link share: it numbers their messages, and puts each before the rules in force. */
export abstract class RuledLink implements Link {
  watcher: LinkWatcher | undefined;
  /** The connections that a rule can reset. */
  protected readonly open = new Set<LinkConnection>();
  readonly #clock: Pick<Clock, 'now' | 'after'>;
  readonly #rules = new Set<RuleInForce>();
  #connections = 0;
  #sent = 0;

  constructor(clock: Pick<Clock, 'now' | 'after'>) {
    this.#clock = clock;
  }

  sent(): number {
    return this.#sent;
  }

  apply(rule: Rule): Heal {
    const inForce: RuleInForce = { rule, held: new Set(), landed: false };
    this.#rules.add(inForce);
    for (const connection of this.open) {
      if (rule(this.#message(connection, 'open', 'to-server')) !== 'reset') continue;
      inForce.landed = true;
      connection.reset();
    }
    return async () => {
      this.#rules.delete(inForce);
      for (const letGo of inForce.held) letGo();
      return inForce.landed;
    };
  }

  protected newConnection(host: string, reset: () => void): LinkConnection {
    return { id: ++this.#connections, host, latest: 0, reset };
  }

  /** Returns the number of a new request. */
  protected count(connection: LinkConnection): number {
    return (connection.latest = ++this.#sent);
  }

  /** Calls `arrive` as soon as no rule holds the message, which is at once if none is in force. */
  protected pass(connection: LinkConnection, { kind, direction, number, content }: Passing, arrive: Arrive): void {
    const watched = content && this.watcher;
    if (!watched && this.#rules.size === 0) return arrive();
    const message = this.#message(connection, kind, direction, number);
    const data = watched && { ...message, ...content() };
    const deliver: Arrive = (ending) => {
      if (data && direction === 'to-client' && !ending) this.watcher?.received(data);
      arrive(ending);
    };
    const ask = (): void => this.#ask(message, deliver, new Set());
    const held = data && direction === 'to-server' && watched.sent(data);
    // A request whose connection is reset while the watcher holds it never arrives.
    if (held) void held.then(() => (this.open.has(connection) ? ask() : arrive('reset')));
    else ask();
  }

  #message({ id, host, latest }: LinkConnection, kind: Kind, direction: Direction, number = latest): Message {
    return { kind, direction, connection: id, host, number, time: this.#clock.now() };
  }

  #ask(message: Message, arrive: Arrive, asked: Set<RuleInForce>): void {
    for (const inForce of this.#rules) {
      if (asked.has(inForce)) continue;
      asked.add(inForce);
      const fate = inForce.rule(message);
      if (fate === 0 || (message.kind === 'close' && typeof fate === 'string')) continue;
      inForce.landed = true;
      if (typeof fate === 'string') return arrive(fate);
      const letGo = (): void => {
        cancel?.();
        inForce.held.delete(letGo);
        this.#ask(message, arrive, asked);
      };
      const cancel = fate === Infinity ? undefined : this.#clock.after(fate, letGo);
      inForce.held.add(letGo);
      return;
    }
    arrive();
  }
}
