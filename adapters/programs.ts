import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Missing } from './backend.ts';

/** Where programs are looked for. Debian keeps `ip` and `nft` off the `PATH` of users without root. */
export const searchPath = (): string => [process.env.PATH, '/usr/sbin', '/sbin'].filter(Boolean).join(delimiter);

export function isInstalled(program: string): boolean {
  return searchPath()
    .split(delimiter)
    .some((folder) => {
      try {
        accessSync(join(folder, program), constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** Each package manager's programs, and the command that installs a package with one of them. */
const managers = {
  apt: { programs: ['apt-get'], install: (program: string) => `sudo ${program} install` },
  dnf: { programs: ['dnf'], install: (program: string) => `sudo ${program} install` },
  apk: { programs: ['apk'], install: (program: string) => `sudo ${program} add` },
  pacman: { programs: ['pacman'], install: (program: string) => `sudo ${program} -S` },
  conda: {
    programs: ['conda', 'mamba', 'micromamba'],
    install: (program: string) => `${program} install -c conda-forge`,
  },
};

export const managerNames = Object.keys(managers) as (keyof typeof managers)[];

/** The name of a package, for each manager that has it. */
export type Packages = Partial<Record<keyof typeof managers, string>>;

/** How to install a package with the managers that this machine has, or else with any that knows it. */
export function installHint(packages: Packages): string {
  const known = managerNames.filter((name) => packages[name] !== undefined);
  const present = known.filter((name) => managers[name].programs.some(isInstalled));
  return (present.length > 0 ? present : known)
    .map((name) => {
      const { programs, install } = managers[name];
      return `${install(programs.find(isInstalled) ?? programs[0])} ${packages[name]}`;
    })
    .join(', or ');
}

/** Those of the programs that are not installed. A single name is that of the package under every system's manager. */
export async function missingPrograms(packages: Record<string, string | Packages>): Promise<Missing[]> {
  return Object.entries(packages)
    .filter(([program]) => !isInstalled(program))
    .map(([program, names]) => ({
      what: `the program ${program}`,
      install: installHint(typeof names === 'string' ? { apt: names, dnf: names, apk: names, pacman: names } : names),
    }));
}

export interface Requirement {
  program: string;
  /** The argument that makes it print its version. */
  versionFlag: string;
  /** Its first group is the version. */
  versionPattern: RegExp;
  oldest: string;
  packages: Packages;
}

export const isBefore = (version: string, other: string): boolean =>
  version.localeCompare(other, 'en', { numeric: true }) < 0;

/** The version that is installed, if it is too old. A program whose version cannot be read gets its chance to run. */
function outdatedVersion({ program, versionFlag, versionPattern, oldest }: Requirement): string | undefined {
  const env = { ...process.env, PATH: searchPath() };
  const { stdout, stderr } = spawnSync(program, [versionFlag], {
    env,
    encoding: 'utf8',
    timeout: 5000,
    killSignal: 'SIGKILL',
  });
  const version = versionPattern.exec(`${stdout}${stderr}`)?.[1];
  return version && isBefore(version, oldest) ? version : undefined;
}

export const isMet = (requirement: Requirement): boolean =>
  isInstalled(requirement.program) && outdatedVersion(requirement) === undefined;

/** Names the program if it is absent or too old. */
export async function unmet(requirement: Requirement): Promise<Missing[]> {
  const { program, oldest, packages } = requirement;
  if (!isInstalled(program)) return missingPrograms({ [program]: packages });
  const found = outdatedVersion(requirement);
  if (found === undefined) return [];
  // The system's own package is most likely the old one.
  const install = `put a newer one first on PATH, as with ${installHint({ conda: packages.conda })}`;
  return [{ what: `${program} ${oldest} or later, but it is ${found}`, install }];
}
