import { type ProgramFile, patternNames, programFile } from '../../../clients/program/file.ts';
import { readYaml } from '../../../results/store/yaml-file.ts';

/** Throws at a mistake in the file, with its line. */
export async function readProgram(path: string): Promise<ProgramFile> {
  const hint = '`fencepost init program` writes a program file';
  return (await readYaml(path, programFile, { hint, texts: patternNames })).content;
}
