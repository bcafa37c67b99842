import { LeaderLogReader, opened } from '../read.ts';

/**
 * Reads the texts as the files of one election. They are an object by their names, or a list, which is named `0.log`,
 * `1.log` and so on. They arrive in pieces of `pieceBytes`.
 */
export async function logOfFiles(texts, format, pieceBytes = 2 ** 19) {
  const files = Array.isArray(texts) ? texts.map((text, at) => [`${at}.log`, text]) : Object.entries(texts);
  const reader = new LeaderLogReader({ now: Date.parse('2026-06-01'), ...format }, files.length > 1);
  for (const [name, text] of files) {
    const file = await opened(name, piecesOf(Buffer.from(text), Infinity));
    await reader.add({ ...file, pieces: piecesOf(Buffer.from(text), pieceBytes) });
  }
  return reader.log();
}

async function* piecesOf(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}
