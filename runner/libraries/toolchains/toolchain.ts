/** How an adapter in one language is built and started. */
export interface Toolchain {
  /** The programs that it needs, each with the Debian package that has it. */
  programs: Record<string, string>;
  /** The adapter's file name. */
  adapter: string;
  /** The bridge that is copied beside it, as a path in the package. */
  bridge?: string;
  /** The files that tell the package manager what to fetch, by their names. */
  projectFiles(dependencies: Record<string, string>): Record<string, string>;
  /** The commands that fetch and compile, in the project's folder. No shell runs them. */
  build: readonly (readonly string[])[];
  /** The module for `--adapter`, or the words of `--adapter-command`, once the project in `folder` is built. */
  entry(folder: string): { module: string } | { command: string[] };
}
