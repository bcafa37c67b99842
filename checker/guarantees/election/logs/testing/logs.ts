import { LeaderLogReader } from '../read.ts';

/** Reads the texts as the files of one election. Several are named `0.log`, `1.log` and so on. */
export async function logOfFiles(texts, format) {
  const reader = new LeaderLogReader(format);
  for (const [at, text] of texts.entries())
    await reader.add(Buffer.from(text), texts.length > 1 ? `${at}.log` : undefined);
  return reader.log();
}
