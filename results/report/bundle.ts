import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';

/** The page's script or styles. They are products of the build, so they lie in `dist` even when this file runs from source. */
export function bundled(extension: string): Promise<string> {
  return readFile(createRequire(import.meta.url).resolve(`#page.${extension}`), 'utf8');
}
