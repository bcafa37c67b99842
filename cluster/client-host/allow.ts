import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import type { Address } from '../../adapters/backend.ts';

/** An address that clients may reach although it is not the cluster's. `ip` is what `host` stands for on this machine. */
export interface Allowed extends Address {
  ip: string;
}

/** Reads one value of `--allow`. The error does not quote it, since a pasted URL may hold a password. */
export function parseAllow(typed: string): Address {
  const [, ipv6, name, port] = /^(?:\[([\da-f:.]+)\]|(\w[\w.-]*)):(\d{1,5})$/.exec(typed.trim().toLowerCase()) ?? [];
  if (!(name ?? isIP(ipv6)) || !(Number(port) >= 1 && Number(port) <= 65535)) {
    throw new Error('--allow takes one HOST:PORT, such as db.example.com:5432 or [::1]:5432; repeat it for more');
  }
  return { host: name ?? ipv6, port: Number(port) };
}

export async function resolveAllow(typed: string): Promise<Allowed> {
  const { host, port } = parseAllow(typed);
  const found = await lookup(host, { all: true }).catch(() => {
    throw new Error(`--allow names ${host}, but this machine finds no host of that name`);
  });
  const { address } = found.find(({ family }) => family === 4) ?? found[0];
  // To dial the unspecified address is to dial the loopback.
  return { host, port, ip: { '0.0.0.0': '127.0.0.1', '::': '::1' }[address] ?? address };
}
