import type { Packages } from '../../../adapters/programs.ts';

/** The compiler or interpreter that this machine has. */
export interface Installed {
  version: string;
  /** The folder of its programs, if a version manager might choose another in the build's folder. */
  bin?: string;
  /** Set if it fetches a newer version of itself when a project asks for one. */
  upgrades?: boolean;
}

/** How an adapter in one language is built and started. */
export interface Toolchain {
  /** As people write it. */
  name: string;
  /** The oldest version that the bridge and the adapters run on. */
  oldest: string;
  /** The programs that it needs, each with its package. */
  programs: Record<string, string | Packages>;
  /** `output` runs a command and returns what it printed. */
  installed(output: (...command: string[]) => Promise<string>): Promise<Installed>;
  /** What else than installing one gets the user a newer version. */
  upgradeHint?: string;
  /** The adapter's file name. */
  adapter: string;
  /** The bridge that is copied beside it, as a path in the package. */
  bridge?: string;
  /** The files that tell the package manager what to fetch, by their names. `oldest` is the toolchain that they need. */
  projectFiles(dependencies: Record<string, string>, oldest: string): Record<string, string>;
  /** The commands that fetch and compile, in the project's folder. */
  build: readonly (readonly string[])[];
  /** The module for `--adapter`, or the words of `--adapter-command`, once the project in `folder` is built. */
  entry(folder: string): { module: string } | { command: string[] };
}
