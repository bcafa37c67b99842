import { isIP, isIPv6 } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import type { Address } from './backend.ts';

export const spell = ({ host, port }: Address): string => `${isIPv6(host) ? `[${host}]` : host}:${port}`;

/** The TLS options that hold a server to its own name, although the socket leads to a proxy on the loopback. */
export function identity(host: string): Pick<ConnectionOptions, 'servername' | 'checkServerIdentity'> {
  return {
    servername: isIP(host) ? undefined : host,
    checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
  };
}
