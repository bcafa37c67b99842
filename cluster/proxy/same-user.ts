import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';

const hex = (port = 0): string => port.toString(16).toUpperCase().padStart(4, '0');

/** 127.0.0.1, also at the end of an IPv6 address, in either byte order. */
const loopback = '(?:0100007F|7F000001)';

/**
 * Whether a connection on the loopback comes from this user or from root. Only Linux tells; elsewhere all pass. A socket
 * that its process has closed has no inode, and is listed as root's whoever made it.
 */
export async function isFromThisUser({ remotePort, localPort }: Socket): Promise<boolean> {
  if (process.platform !== 'linux') return true;
  const ends = `${loopback}:${hex(remotePort)} \\w*${loopback}:${hex(localPort)}`;
  const row = new RegExp(`${ends}(?: \\S+){4} +(?:0|${process.getuid?.()}) +\\d+ [1-9]`);
  // A table that changes while it is read may leave a row out.
  for (const table of ['tcp', 'tcp6', 'tcp', 'tcp6']) {
    if (row.test(await readFile(`/proc/net/${table}`, 'latin1').catch(() => ''))) return true;
  }
  return false;
}
