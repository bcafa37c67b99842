import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/**
 * Loads a user's module, in TypeScript or JavaScript, and answers its exports. The module can import `fencepost` even
 * where the command comes from `npx` and nothing is installed.
 */
export async function loadModule(path: string): Promise<Record<string, unknown>> {
  const { createJiti } = await import('jiti');
  const alias = { fencepost: fileURLToPath(new URL('../../index.js', import.meta.url)) };
  return createJiti(import.meta.url, { alias, fsCache: false }).import(resolve(path));
}
