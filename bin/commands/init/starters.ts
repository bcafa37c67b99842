/** An adapter that `fencepost init` can copy. Its commands run in the folder that holds `folder`. */
export interface Starter {
  /** Paths in the package. The first is the file that the user will edit. */
  files: readonly string[];
  /** The command that compiles it, if it needs one. */
  build?(folder: string): string[];
  /** The flags of `fencepost run` that select it. */
  flags(folder: string): string[];
}

export const starters: Readonly<Record<string, Starter>> = {
  node: {
    files: ['starters/node/adapter.ts'],
    flags: (folder) => ['--backend', 'memory', '--adapter', `${folder}/adapter.ts`],
  },
  python: {
    files: ['starters/python/adapter.py', 'bridges/fencepost_bridge.py'],
    flags: (folder) => ['--adapter-command', `python3 ${folder}/adapter.py`],
  },
  go: {
    files: ['starters/go/adapter.go', 'bridges/fencepost_bridge.go', 'starters/go/go.mod'],
    build: (folder) => ['go', 'build', '-C', folder, '-o', 'adapter'],
    flags: (folder) => ['--adapter-command', `${folder}/adapter`],
  },
  java: {
    files: ['starters/java/Adapter.java', 'bridges/FencepostBridge.java'],
    build: (folder) => ['javac', '-sourcepath', folder, `${folder}/Adapter.java`],
    flags: (folder) => ['--adapter-command', `java -Xmx128m -XX:TieredStopAtLevel=1 -cp ${folder} Adapter`],
  },
};
