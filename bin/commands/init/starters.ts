import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { libraryNames, type Release, releaseNamed } from '../../../runner/libraries/manifest.ts';
import { usualSettings } from '../../../runner/libraries/options.ts';
import { codeIn, projectOf } from '../../../runner/libraries/project.ts';
import { goAlone } from '../../../runner/libraries/toolchains/go.ts';
import { packageRoot } from '../../../runner/spec/launcher.ts';

/** A small project that `fencepost init` writes. */
export interface Starter {
  folder: string;
  /** The text of each file, by its name. The adapter comes first. */
  files: Record<string, string>;
  /** The commands that build it. They run inside `folder`. */
  build: readonly (readonly string[])[];
  /** The flags of `fencepost run`, which runs in the folder above. */
  flags: readonly string[];
}

const folderFor = (name: string): string => `fencepost-${name}`;

/** The starters that need no library. `sources` are paths in the package. */
const plainStarters: Record<string, Pick<Starter, 'build' | 'flags'> & { sources: string[] }> = {
  node: {
    sources: ['starters/node/adapter.ts'],
    build: [],
    flags: ['--backend', 'memory', '--adapter', `${folderFor('node')}/adapter.ts`],
  },
  python: {
    sources: ['starters/python/adapter.py', 'bridges/fencepost_bridge.py'],
    build: [],
    flags: ['--adapter-command', `python3 ${folderFor('python')}/adapter.py`],
  },
  go: {
    sources: ['starters/go/adapter.go', 'bridges/fencepost_bridge.go', 'starters/go/go.mod'],
    build: [[...goAlone, 'build', '-buildvcs=false', '-o', 'adapter']],
    flags: ['--adapter-command', `${folderFor('go')}/adapter`],
  },
  java: {
    sources: ['starters/java/Adapter.java', 'bridges/FencepostBridge.java'],
    build: [
      ['mkdir', '-p', 'classes'],
      ['javac', '-d', 'classes', 'Adapter.java', 'FencepostBridge.java'],
    ],
    flags: ['--adapter-command', `java -Xmx128m -XX:TieredStopAtLevel=1 -cp ${folderFor('java')}/classes Adapter`],
  },
  program: {
    sources: ['starters/program/program.yaml', 'starters/program/scheduler.mjs'],
    build: [],
    flags: ['--backend', 'redis', '--program', `${folderFor('program')}/program.yaml`],
  },
};

function plainStarter(name: string): Starter {
  const { sources, build, flags } = plainStarters[name];
  const files = sources.map((source) => [basename(source), readFileSync(join(packageRoot(), source), 'utf8')] as const);
  return { folder: folderFor(name), files: Object.fromEntries(files), build, flags };
}

/** The project that `--library` builds, with the flags that it stands for. */
function libraryStarter(release: Release): Starter {
  const { library } = release;
  const folder = folderFor(library.name);
  const { backend, nodes } = library.run;
  const code = codeIn(folder, release);
  const adapter = code.kind === 'module' ? { adapter: code.path } : { 'adapter-command': code.command };
  const values = Object.entries({ backend, nodes, ...adapter });
  // `--set` takes no empty value, so the adapters take an absent option for an empty one.
  const settings = Object.entries(usualSettings(release)).filter(([, value]) => value !== '');
  const flags = [
    ...values.flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, String(value)])),
    ...settings.flatMap(([key, value]) => ['--set', `${key}=${value}`]),
  ];
  return { folder, files: projectOf(release), build: release.toolchain.build, flags };
}

/** The starter of a language, of `program`, or of `LIBRARY[@VERSION]`. */
export async function starterNamed(name: string): Promise<Starter> {
  if (Object.hasOwn(plainStarters, name)) return plainStarter(name);
  if (libraryNames().includes(name.split('@')[0])) return libraryStarter(await releaseNamed(name));
  const choices = `${Object.keys(plainStarters).join(', ')} or a library (${libraryNames().join(', ')})`;
  throw new Error(`there is no starter "${name}"; choose ${choices}`);
}
