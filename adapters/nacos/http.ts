import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { identity, spell } from '../address.ts';
import type { Address, Connection } from '../backend.ts';
import { NotApplied } from '../contract.ts';

export interface HttpRequest {
  method: string;
  /** What follows `/nacos`. */
  path: string;
  /** The body of a POST, or else the query. */
  form?: Record<string, string>;
  headers?: Record<string, string>;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface Reply {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: string;
}

export interface HttpLink {
  /** Sends the request once. It throws `NotApplied` if there never was a connection to send it on. */
  send(request: HttpRequest): Promise<Reply>;
  close(): void;
}

/** HTTP to one node. */
export function link(connection: Connection, node: Address): HttpLink {
  const { tls } = connection;
  const protocol = tls ? https : http;
  const agent = new protocol.Agent({ keepAlive: true, ...tls, ...identity(node.host) });
  let closed = false;

  const send: HttpLink['send'] = ({ method, path, form, headers, timeoutMs = connection.timeoutMs, signal }) =>
    new Promise((resolve, reject) => {
      if (closed) throw new NotApplied('the client is closed');
      const fields = new URLSearchParams(form).toString();
      const request = protocol.request({
        ...connection.route(node),
        agent,
        signal,
        method,
        path: `/nacos${path}${method === 'POST' ? '' : `?${fields}`}`,
        headers: {
          ...headers,
          Host: spell(node),
          'Content-Type': 'application/x-www-form-urlencoded; charset=utf-8',
        },
      });
      let connected = false;
      const fail = ({ message }: Error): void => reject(connected ? new Error(message) : new NotApplied(message));
      const timer = setTimeout(() => {
        fail(new Error(`no answer within ${timeoutMs} ms`));
        request.destroy();
      }, timeoutMs);
      request.on('close', () => clearTimeout(timer));
      request.on('error', fail);
      request.on('socket', (socket) => {
        connected = !socket.connecting;
        if (!connected) socket.once(tls ? 'secureConnect' : 'connect', () => (connected = true));
      });
      request.on('response', (response) => {
        const { statusCode: status = 0, headers } = response;
        buffer(response).then((body) => resolve({ status, headers, body: body.toString() }), fail);
      });
      request.end(method === 'POST' ? fields : undefined);
    });

  return {
    send,
    close() {
      closed = true;
      agent.destroy();
    },
  };
}

/** The error for a reply that its request has no use for. */
export function unexpected({ status, body }: Reply): Error {
  // Nacos checks parameters, and that the node has joined its cluster, before it does anything. Every other failure
  // can follow a write: "timed out" and "not the leader" come from a log entry that may yet commit.
  const refused = status === 400 || (status === 503 && body.includes('In the node initialization'));
  // Package names and SQL would push the cause out of the short message that a history keeps.
  const noise = /\b(?:com|java|org)(?:\.[a-z]+)+\.|PreparedStatementCallback; SQL \[.*?\]; |caused: /gs;
  const message = `HTTP ${status}: ${body.replace(noise, '').trim()}`;
  return refused ? new NotApplied(message) : new Error(message);
}

export function json<Body>(reply: Reply): Body {
  if (reply.status !== 200) throw unexpected(reply);
  return JSON.parse(reply.body) as Body;
}
