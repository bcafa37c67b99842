// Keeps a client in one database of Redis, whether it selects none or another.
import type { Duplex } from 'node:stream';

/** One command or reply of Redis's protocol. */
interface Message {
  bytes: Buffer;
  /** Its first text, which in a command is the name. */
  word: string;
}

/** Reads the value that starts at `at`. Returns nothing if it has not all arrived. */
function parse(bytes: Buffer, at: number): { end: number; word: string } | undefined {
  let end = bytes.indexOf('\n', at) + 1;
  if (end === 0) return undefined;
  const line = bytes.toString('latin1', at, end);
  const [type, size] = [line[0], Number(line.slice(1))];
  if ('$=!'.includes(type) && size >= 0) {
    const word = bytes.toString('latin1', end, end + Math.min(size, 20));
    return end + size + 2 <= bytes.length ? { end: end + size + 2, word } : undefined;
  }
  if (!'*~>%'.includes(type)) return { end, word: line.trim().split(/\s/)[0] };
  let word: string | undefined;
  for (let left = type === '%' ? 2 * size : size; left > 0; left--) {
    const item = parse(bytes, end);
    if (!item) return undefined;
    [end, word] = [item.end, word ?? item.word];
  }
  return { end, word: word ?? '' };
}

async function* messagesOf(stream: Duplex): AsyncGenerator<Message, void> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    for (let next; (next = parse(bytes, 0)); bytes = bytes.subarray(next.end)) {
      yield { bytes: bytes.subarray(0, next.end), word: next.word.toUpperCase() };
    }
  }
}

/**
 * Passes on what a client and a server say. Only a login goes through before the database is selected, and the client
 * must log in itself, so that nobody else on this machine gains the user's rights.
 */
export async function relayWithin(path: string, client: Duplex, server: Duplex): Promise<void> {
  const database = path.slice(1);
  const select = `*2\r\n$6\r\nSELECT\r\n$${database.length}\r\n${database}\r\n`;
  const replies = messagesOf(server);
  async function ask(command: string | Buffer): Promise<Message> {
    server.write(command);
    return (await replies.next()).value ?? Promise.reject(new Error('the server closed the connection'));
  }
  async function passReplies(): Promise<void> {
    for await (const { bytes } of replies) client.write(bytes);
  }

  let selected = false;
  for await (const { bytes, word } of messagesOf(client)) {
    // It would go back to database 0.
    if (word === 'RESET') break;
    if (!selected) {
      const reply = await ask(select);
      selected = reply.word === '+OK';
      if (selected) passReplies().catch(() => client.destroy());
      else client.write((word === 'AUTH' || word === 'HELLO' ? await ask(bytes) : reply).bytes);
    }
    if (selected) server.write(word === 'SELECT' ? select : bytes);
  }
  server.end();
}
