import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { isBefore, missingPrograms } from '../../adapters/programs.ts';
import { labelOf, type Release } from './manifest.ts';
import type { Installed } from './toolchains/toolchain.ts';

async function output(...[program, ...args]: string[]): Promise<string> {
  const { stdout, stderr } = await promisify(execFile)(program, args, { timeout: 60_000 });
  return `${stdout}\n${stderr}`;
}

/** The toolchain that would build a release here. Throws if it is missing or too old. */
export async function installedToolchain(release: Release): Promise<Installed> {
  const { toolchain, oldestToolchain } = release;
  const [missing] = await missingPrograms(toolchain.programs);
  if (missing) throw new Error(`${labelOf(release)} needs ${missing.what} (${missing.install})`);
  const installed = await toolchain.installed(output);
  if (installed.upgrades || !isBefore(installed.version, oldestToolchain)) return installed;
  const remedy = ['put a newer one first on PATH', toolchain.upgradeHint].filter(Boolean).join('; ');
  const found = installed.version || 'of an unknown version';
  throw new Error(
    `${labelOf(release)} needs ${toolchain.name} ${oldestToolchain} or later, but yours is ${found}: ${remedy}`,
  );
}
