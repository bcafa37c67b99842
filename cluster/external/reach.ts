import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import { identity, spell } from '../../adapters/address.ts';
import type { Address, Connection } from '../../adapters/backend.ts';

const patienceMs = 4000;

/** How long a server gets to turn us away. Under TLS 1.3 it rejects a client's certificate only after the handshake. */
const verdictMs = 100;

const unknownSigner =
  'its certificate is signed by an authority that is not trusted; name that authority with --cacert';
const noTls = 'it does not speak TLS';
const silent = `no answer within ${patienceMs / 1000} s`;

const causes: Record<string, string> = {
  ECONNREFUSED: 'nothing listens there',
  ENOTFOUND: 'no host has that name',
  EAI_AGAIN: 'its name could not be looked up',
  ABORT_ERR: silent,
  DEPTH_ZERO_SELF_SIGNED_CERT: unknownSigner,
  SELF_SIGNED_CERT_IN_CHAIN: unknownSigner,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: unknownSigner,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: unknownSigner,
  ERR_SSL_WRONG_VERSION_NUMBER: noTls,
  ERR_SSL_PACKET_LENGTH_TOO_LONG: noTls,
};

function explain({ code = '', message }: NodeJS.ErrnoException): string {
  if (/ALERT_(BAD_CERT|CERT|UNKNOWN_CA|HANDSHAKE_FAILURE)/.test(code)) {
    return 'it wants a client certificate that it trusts; give one with --cert and --key';
  }
  return causes[code] ?? (message.trim() || code);
}

async function established(socket: Socket, event: string): Promise<Socket> {
  try {
    await once(socket, event, { signal: AbortSignal.timeout(patienceMs) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

export const dial = (address: Address): Promise<Socket> => established(connect(address), 'connect');

/**
 * Connects once, directly, because through the proxy every failure looks like a closed connection. Returns the time of
 * a round trip in milliseconds.
 */
export async function reach(address: Address, tls: Connection['tls']): Promise<number> {
  let socket = connect(address);
  let began = performance.now();
  socket.on('lookup', () => (began = performance.now()));
  let roundTripMs: number | undefined;
  try {
    await established(socket, 'connect');
    roundTripMs = performance.now() - began;
    if (tls) {
      socket = connectSecurely({ socket, ...tls, ...identity(address.host) });
      await established(socket, 'secureConnect');
      const signal = AbortSignal.timeout(Math.ceil(verdictMs + 2 * roundTripMs));
      await once(socket.resume(), 'end', { signal }).catch((error: unknown) => signal.aborted || Promise.reject(error));
    }
    return roundTripMs;
  } catch (error) {
    const cause = explain(error as Error);
    if (roundTripMs === undefined) throw new Error(`cannot reach ${spell(address)}: ${cause}`);
    const hint =
      cause === silent || (error as NodeJS.ErrnoException).code === 'ECONNRESET' ? '; does it speak TLS?' : '';
    throw new Error(`the TLS handshake with ${spell(address)} failed: ${cause}${hint}`);
  } finally {
    socket.destroy();
  }
}
