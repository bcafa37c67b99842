import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import type { NodeCommand } from '../../adapters/backend.ts';
import { searchPath } from '../../adapters/programs.ts';

const longestScript = 100_000;

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

const isProgram = (stats?: Stats): boolean => stats !== undefined && stats.isFile() && (stats.mode & 0o111) !== 0;

/** The paths that a text spells out, and the programs on `PATH` that its words name. */
function namedIn(text: string): string[] {
  const folders = searchPath().split(delimiter);
  const programs = [...new Set(text.match(/\w[\w.+-]*/g))].flatMap(
    (word) => folders.map((folder) => resolve(folder, word)).find((path) => isProgram(statOf(path))) ?? [],
  );
  // A path may have spaces in it if it goes on to a quote or to the end.
  const paths = [/(?<![\w.}/])\/[^\s"'`:;,*$()<>|&]+/g, /(?<![\w.}/])\/[^\n"']+/g].flatMap(
    (pattern) => text.match(pattern) ?? [],
  );
  return [...programs, ...paths.filter(statOf).map((path) => resolve(path))];
}

/** Each symbolic link on the way to a file that exists, and then its real path. */
function wayTo(path: string): string[] {
  const names = path.split('/').filter(Boolean);
  const steps = names.map((_, at) => `/${names.slice(0, at + 1).join('/')}`);
  const link = steps.find((step) => lstatSync(step).isSymbolicLink());
  return link ? [link, ...wayTo(resolve(dirname(link), readlinkSync(link), `.${path.slice(link.length)}`))] : [path];
}

const holdsHome = (path: string): boolean => join(homedir(), '/').startsWith(join(path, '/'));

/** A program needs the folder that it was installed in: the one around its `bin`, or else its own. A home is never that. */
function installationOf(path: string): string | undefined {
  const folder = dirname(path);
  const around = /^s?bin$/.test(basename(folder)) ? [dirname(folder), folder] : [folder];
  const candidates = isProgram(statOf(path)) || path.endsWith('.jar') ? [...around, path] : [path];
  return candidates.find((candidate) => !holdsHome(candidate));
}

/** The files and folders that a command names, also through the scripts that it runs. */
function filesOf({ command, args, env = {} }: NodeCommand): string[] {
  const named = new Set([command, ...args, ...Object.values(env)].flatMap(namedIn));
  for (const path of named) {
    const stats = statOf(path);
    const content = isProgram(stats) && stats!.size < longestScript ? readFileSync(path, 'utf8') : '';
    if (content.startsWith('#!')) for (const more of namedIn(content.replace(/^\s*#[^!].*/gm, ''))) named.add(more);
  }
  return [...named].flatMap(wayTo).flatMap((path) => [path, installationOf(path) ?? []].flat());
}

const isClosed = (path: string): boolean => {
  const stats = lstatSync(path);
  return stats.isDirectory() && (stats.mode & 0o001) === 0;
};

const closedAbove = (path: string): string[] =>
  path === '/' ? [] : [...closedAbove(dirname(path)), ...[dirname(path)].filter(isClosed)];

/**
 * Takes a folder for its own use, then pairs of a step and a path, `--` and a command. `cover` puts an empty folder over
 * a closed one, and `show` puts a path back. Every path exists, so one that is missing is in such a folder.
 */
const showing = `
  umask 022
  real=$1; shift
  mkdir -p "$real"; mount --rbind / "$real"
  while [ "$1" != -- ]; do
    if [ "$1" = cover ]; then mkdir -p "$2"; mount -t tmpfs -o mode=755 fencepost "$2"
    elif [ ! -e "$2" ] && [ ! -L "$2" ]; then
      mkdir -p "\${2%/*}/"
      if [ -L "$real$2" ]; then cp -P "$real$2" "$2"
      else
        if [ -d "$real$2" ]; then mkdir "$2"; else : > "$2"; fi
        mount --rbind "$real$2" "$2"
      fi
    fi
    shift 2
  done
  umount --lazy "$real"
  shift; exec "$@"`;

/**
 * What to put before a command, in a mount namespace of its own, so that `nobody` finds the command's own files below a
 * folder that is closed to others, such as root's home. The rest of that folder stays hidden, and no file's mode changes.
 */
export function showingFilesOf(command: NodeCommand, scratch: string): string[] {
  const shown = filesOf(command)
    .filter((path) => !holdsHome(path) && !/^\/(proc|sys|dev)\//.test(path))
    .flatMap((path) => (isClosed(path) ? readdirSync(path).map((name) => join(path, name)) : path))
    .filter((path) => closedAbove(path).length > 0);
  // A shell that meets a closed folder on `PATH` says "Permission denied" of a program that does not exist.
  const searched = searchPath()
    .split(delimiter)
    .filter(statOf)
    .map((folder) => realpathSync(folder));
  const steps = [
    ...[...new Set([...shown, ...searched].flatMap(closedAbove))].map((path) => ['cover', path]),
    ...[...new Set(shown)].map((path) => ['show', path]),
  ];
  if (steps.length === 0) return [];
  return ['sh', '-ec', showing, 'sh', scratch, ...steps.sort(([, a], [, b]) => a.length - b.length).flat(), '--'];
}
