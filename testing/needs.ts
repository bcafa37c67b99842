import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The folder of public histories and benchmark inputs, which lies beside the checkout where there is one. */
export const shared = fileURLToPath(new URL('../../shared/', import.meta.url));

/** For `beforeEach`: skips a test, by name and with the reason, when something that it needs is missing. */
export function needs(what, present) {
  return (context) => context.skip(!present, `needs ${what}`);
}

export const needsShared = needs('the folder ../shared', existsSync(shared));
