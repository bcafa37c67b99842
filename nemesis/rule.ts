/**
 * A `reply` is the server's first data after a request on the same connection, and a `push` is any other data of the
 * server. `open` is not sent by either end: a rule gets one for each connection that is open when the rule begins.
 */
export type Kind = 'connect' | 'request' | 'reply' | 'push' | 'close' | 'open';
export type Direction = 'to-server' | 'to-client';

/** Something that passes through a client's link. On a real link, data comes in the chunks that the proxy reads. */
export interface Message {
  kind: Kind;
  direction: Direction;
  /** Counts the link's connections, from 1. */
  connection: number;
  /** The server at its other end. */
  host: string;
  /** Counts the link's requests, from 1. Any other message has the number of its connection's latest request, or 0. */
  number: number;
  /** When it reached the link, in milliseconds. Only differences mean something. */
  time: number;
}

/**
 * What becomes of a message.
 * - A number holds it for so many milliseconds, or until healing. 0 lets it pass. Other connections go on.
 * - `lose` withholds it and closes its connection, since a gap would corrupt what follows.
 * - `reset` withholds it and resets its connection. At a `connect`, the server is never reached.
 *
 * A `close` can only be held, and an `open` can only be reset.
 */
export type Fate = number | Ending;

export type Ending = 'lose' | 'reset';

/** A fault of a link. It sees each message once, after the rules that began earlier have let it pass. */
export type Rule = (message: Message) => Fate;
