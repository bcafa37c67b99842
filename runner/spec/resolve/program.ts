import { compilePattern } from '../../../checker/guarantees/election/logs/lines/patterns.ts';
import { type ProgramFile, patternNames, programFile } from '../../../clients/program/file.ts';
import type { ProgramCode } from '../../../clients/spec.ts';
import { readYaml } from '../../../results/store/yaml-file.ts';
import { BadSetting, type Settings } from '../settings.ts';

/** Throws at a mistake in the file, with its line. */
export async function readProgram(path: string): Promise<ProgramFile> {
  const hint = '`fencepost init program` writes a program file';
  const { content, errorAt } = await readYaml(path, programFile, { hint, texts: patternNames });
  for (const name of patternNames.filter((one) => content[one] !== undefined)) {
    try {
      compilePattern(content[name]!);
    } catch (error) {
      throw errorAt([name], `${name}: ${(error as Error).message}`);
    }
  }
  if (content.won && content.won === content.lost) throw errorAt(['lost'], 'lost: it is the same as won');
  return content;
}

export async function resolvePrograms(paths: readonly string[]): Promise<{ name: string; code: ProgramCode }[]> {
  const programs = [];
  for (const path of paths)
    programs.push({ name: path, code: { kind: 'program' as const, path, file: await readProgram(path) } });
  return programs;
}

/** The setting that stands for their leases, unless the user gives it. In a rollout, faults must outlast the longer one. */
export const ttlOfPrograms = (programs: readonly { code: ProgramCode }[]): Record<string, string> =>
  programs.length === 0 ? {} : { 'ttl-ms': String(Math.max(...programs.map(({ code }) => code.file['ttl-ms']))) };

/** Nothing tells a program in which mode to campaign, and its lines say only whether it leads. */
export function rejectSharedLock(settings: Settings): void {
  const key = Object.entries({ permits: '1', modes: undefined, reentrant: 'off' }).find(
    ([name, plain]) => (settings[name] ?? plain) !== plain,
  )?.[0];
  if (key === undefined) return;
  const problem = `${key} needs an adapter, since a program is tested as a plain lock`;
  throw new BadSetting(`--set ${problem}`, key, problem);
}
