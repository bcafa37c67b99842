import { subscribe } from 'node:diagnostics_channel';
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** Both ends of each open connection that this process has made. */
const own = new Set<string>();

subscribe('net.client.socket', (message) => {
  const { socket } = message as { socket: Socket };
  socket.once('connect', () => {
    const ends = [socket.localAddress, socket.localPort, socket.remoteAddress, socket.remotePort].join();
    own.add(ends);
    socket.once('close', () => own.delete(ends));
  });
});

const hex = (port = 0): string => port.toString(16).toUpperCase().padStart(4, '0');

/** 127.0.0.1, also at the end of an IPv6 address, in either byte order. */
const loopback = '(?:0100007F|7F000001)';

/**
 * Returns a function that reads a table of sockets afresh. A read takes longer the more sockets there are, so all who ask
 * during one read share the next. Otherwise clients that time out and connect again would slow each other without end.
 */
function sharedReader(file: string): () => Promise<string> {
  let latest = Promise.resolve('');
  let next: Promise<string> | undefined;
  return () =>
    (next ??= latest =
      latest.then(() => {
        next = undefined;
        return readFile(file, 'latin1').catch(() => '');
      }));
}

const [tcp, tcp6] = ['/proc/net/tcp', '/proc/net/tcp6'].map(sharedReader);

/**
 * Whether a connection on the loopback comes from this user or from root. Only Linux tells; elsewhere all pass. A socket
 * that its process has closed has no inode, and is listed as root's whoever made it.
 */
export async function isFromThisUser({ remoteAddress, remotePort, localAddress, localPort }: Socket): Promise<boolean> {
  if (process.platform !== 'linux') return true;
  // The end that connected may hear of it a moment after the end that accepted.
  await nextTurn();
  // A busy machine's table takes longer to read than a client waits, so our own clients must not depend on it.
  if (own.has([remoteAddress, remotePort, localAddress, localPort].join())) return true;
  const ends = `${loopback}:${hex(remotePort)} \\w*${loopback}:${hex(localPort)}`;
  const row = new RegExp(`${ends}(?: \\S+){4} +(?:0|${process.getuid?.()}) +\\d+ [1-9]`);
  // A table that changes while it is read may leave a row out.
  for (const read of [tcp, tcp6, tcp, tcp6]) if (row.test(await read())) return true;
  return false;
}
