import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { isBefore } from '../../adapters/programs.ts';
import { readYaml } from '../../results/store/yaml-file.ts';
import { packageRoot } from '../spec/launcher.ts';
import { go } from './toolchains/go.ts';
import { java } from './toolchains/java.ts';
import { node } from './toolchains/node.ts';
import { python } from './toolchains/python.ts';
import type { Toolchain } from './toolchains/toolchain.ts';

const text = z.union([z.string(), z.number()]).transform(String);

/** By their names in the language's registry. `$VERSION` stands for the version that the user chose. */
const dependencies = z.record(z.string(), z.string());

const settings = z.record(z.string(), text).default({});

const option = z.strictObject({
  default: text,
  /** A list, or any whole number. */
  values: z.union([z.array(text), z.literal('number')]),
  /** The other settings without which it has no effect. */
  needs: settings,
  description: z.string(),
});

/** One of several locks that a library has. */
const recipe = z.strictObject({
  /** Its name in the library. */
  description: z.string(),
  /** Those of `permits`, `modes` and `reentrant` that it has, with their defaults. It is refused the others. */
  set: settings,
  only: settings,
  /** The first release that has it. */
  since: z.string().optional(),
});

/** The TTL that the library has by default or, failing that, in the example of its docs. */
const ownTtl = z.strictObject({
  ms: z.int(),
  /** Where that figure comes from. */
  from: z.string(),
  /** The library's other timeouts that the adapter multiplies by `ttl-ms / base-ttl-ms`. */
  scales: z.string().optional(),
});

/** What differs for the releases below a version. */
const olderReleases = z.strictObject({
  below: z.string(),
  dependencies: dependencies.optional(),
  adapter: z.string().optional(),
  only: settings,
  /** What they lack, if the adapter cannot test them. */
  lacks: z.string().optional(),
});

const schema = z.strictObject({
  /** Which of the library's locks the adapter uses. */
  description: z.string(),
  language: z.enum(['node', 'python', 'go', 'java']),
  /** The default. */
  version: z.string(),
  /** The oldest version of the language that builds and runs it, from the release `since` on, or from the default. */
  toolchain: z.strictObject({ oldest: z.string(), since: z.string().optional() }),
  dependencies,
  /** The first entry that applies is taken. */
  older: z.array(olderReleases).default([]),
  /** The flags of `fencepost run` that suit it. The user's own win. */
  run: z.strictObject({
    backend: z.string(),
    nodes: z.int().optional(),
    set: settings,
  }),
  /** Left out for a lock that has none. */
  ttl: ownTtl.optional(),
  /** The `--set` keys whose default is a multiple of the TTL, if the other settings are as it `needs`. */
  'in-ttls': z.record(z.string(), z.strictObject({ ttls: z.number(), needs: settings })).default({}),
  /** How many of the backend's servers the adapter can use. */
  'most-nodes': z.int().default(Infinity),
  /** Whether the adapter also finds a Redis primary through the three sentinels that Fencepost starts. */
  sentinel: z.boolean().default(false),
  /** Whether the adapter logs in with the options `user` and `password`. */
  'logs-in': z.boolean().default(false),
  /** The first version of the server that has the lock. */
  'oldest-server': z.string().optional(),
  /** The `--set` keys that the backend gives the adapter, and that the user must give with `--endpoint`. */
  'endpoint-needs': z.array(z.string()).default([]),
  /** The settings of which the adapter can use only one value. */
  only: settings,
  /** By the value of `--set recipe`. The first is the default. */
  recipes: z.record(z.string(), recipe).default({}),
  /** The other `--set` keys that the adapter reads. */
  options: z.record(z.string(), option).default({}),
});

/** A folder of `libraries/`, as its `library.yaml` describes it. */
export type Library = z.infer<typeof schema> & { name: string; folder: string };

/** One version of a library. */
export interface Release {
  library: Library;
  version: string;
  dependencies: Record<string, string>;
  /** The file in the library's folder, if not the language's usual one. */
  adapter?: string;
  only: Record<string, string>;
  toolchain: Toolchain;
  oldestToolchain: string;
}

export const labelOf = ({ library, version }: Release): string => `${library.name} ${version}`;

const folderOf = (name = ''): string => join(packageRoot(), 'libraries', name);
const manifestOf = (name: string): string => join(folderOf(name), 'library.yaml');

export const libraryNames = (): string[] => readdirSync(folderOf()).filter((name) => existsSync(manifestOf(name)));

function recipeOption(recipes: Library['recipes']): Library['options'] {
  const values = Object.keys(recipes);
  if (values.length === 0) return {};
  const description = `which lock it uses: ${values.map((name) => recipes[name].description).join(', ')}`;
  return { recipe: { default: values[0], values, needs: {}, description } };
}

function baseTtlOption(ttl: Library['ttl']): Library['options'] {
  if (!ttl?.scales) return {};
  const description = `the TTL at which these have their defaults, and to which they keep their proportion: ${ttl.scales}`;
  return { 'base-ttl-ms': { default: String(ttl.ms), values: 'number', needs: {}, description } };
}

export async function readLibrary(name: string): Promise<Library> {
  const names = libraryNames();
  if (!names.includes(name)) throw new Error(`there is no library "${name}"; choose one of ${names.join(', ')}`);
  const { content } = await readYaml(manifestOf(name), schema);
  return {
    ...content,
    options: { ...recipeOption(content.recipes), ...content.options, ...baseTtlOption(content.ttl) },
    name,
    folder: folderOf(name),
  };
}

/** One exact version. It leaves no room for a range, a URL, a flag, or anything that a build file would interpret. */
const versionPattern = /^v?(\d[0-9A-Za-z]*([.+-][0-9A-Za-z]+)*)$/;
const longestVersion = 80;
/** npm and Go take `4`, `4.1` and `4.x` for the newest release that starts so. */
const isRange = (version: string, { language }: Library): boolean =>
  (language === 'node' || language === 'go') && !/^\d+\.\d+\.\d+($|[+-])/.test(version);

/** The release that `NAME` or `NAME@VERSION` stands for. */
export async function releaseNamed(typed: string): Promise<Release> {
  const [name, ...rest] = typed.split('@');
  const library = await readLibrary(name);
  const asked = rest.length > 0 ? rest.join('@') : library.version;
  const version = asked.length <= longestVersion ? versionPattern.exec(asked)?.[1] : undefined;
  if (version === undefined || isRange(version, library)) {
    throw new Error(`"${asked}" is not a version of ${name}; give an exact one, such as ${name}@${library.version}`);
  }
  const older = library.older.find(({ below }) => isBefore(version, below));
  if (older?.lacks) {
    throw new Error(`${name} ${version} cannot be tested, because it lacks ${older.lacks}; ${older.below} has that`);
  }
  const wanted = Object.entries(older?.dependencies ?? library.dependencies);
  const exact = wanted.map(([dependency, its]) => [dependency, its.replace('$VERSION', version)]);
  const toolchain = { node, python, go, java }[library.language];
  const { oldest, since = library.version } = library.toolchain;
  return {
    library,
    version,
    dependencies: Object.fromEntries(exact),
    adapter: older?.adapter,
    only: { ...library.only, ...older?.only },
    toolchain,
    oldestToolchain: isBefore(version, since) ? toolchain.oldest : oldest,
  };
}
