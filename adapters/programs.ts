import { access, constants } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import type { Missing } from './backend.ts';

/** Where programs are looked for. Debian keeps `ip` and `nft` off the `PATH` of users without root. */
export const searchPath = (): string => [process.env.PATH, '/usr/sbin', '/sbin'].filter(Boolean).join(delimiter);

/** Those of the programs that are not installed. Each maps to the Debian package that has it. */
export async function missingPrograms(packages: Record<string, string>): Promise<Missing[]> {
  const folders = searchPath().split(delimiter);
  const missing: Missing[] = [];
  for (const [program, name] of Object.entries(packages)) {
    await Promise.any(folders.map((folder) => access(join(folder, program), constants.X_OK))).catch(() =>
      missing.push({ what: `the program ${program}`, install: `sudo apt-get install ${name}` }),
    );
  }
  return missing;
}
