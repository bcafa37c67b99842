import { randomUUID } from 'node:crypto';
import { realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';

/**
 * Writes a file whole or not at all: if the write fails, the old file stays as it was. The packages for this
 * (write-file-atomic 7, atomically 2) ignore a short write, so on a full disk they put half a file in its place.
 */
export function replaceFile(path: string, text: string): void {
  const old = statSync(path, { throwIfNoEntry: false });
  // A device or a pipe, such as /dev/stdout, has no old content and must not be renamed over.
  if (old && !old.isFile()) return writeFileSync(path, text);
  const target = old ? realpathSync(path) : path;
  const temporary = `${target}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    writeFileSync(temporary, text, { mode: old?.mode, flag: 'wx' });
    renameSync(temporary, target);
  } catch (cause) {
    rmSync(temporary, { force: true });
    const { code } = cause as NodeJS.ErrnoException;
    throw new Error(`cannot write ${path} (${code})${old ? '; the file is as it was' : ''}`, { cause });
  }
}
