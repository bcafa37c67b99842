import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseJson } from '../../../checker/history/formats/json.ts';
import type { Value } from '../../../checker/history/history.ts';

export interface CheckFlags {
  model?: string;
  initial?: string;
  require?: string[];
  won?: string;
  lost?: string;
  work?: string;
  program?: string;
  permits?: number;
  columns?: string;
  zone?: string;
  skew?: number;
  openTerms?: 'crashed' | 'leading';
  timeLimit: number;
  memoryLimit: number;
  report?: string;
  json?: boolean;
}

export const defaultSkewMs = 100;

export function initialOf({ initial }: CheckFlags): Value | undefined {
  try {
    return initial === undefined ? undefined : parseJson(initial);
  } catch {
    throw new Error(`--initial must be JSON, such as 0, null or '"text"', but it is ${initial}`);
  }
}

/** Finds out before the work that the report has a place, and that the place is not a history's. */
export function checkReportPath(report: string, files: readonly string[]): void {
  if (!existsSync(dirname(report))) throw new Error(`the folder of the report ${report} does not exist`);
  if (!existsSync(report)) return;
  if (statSync(report).isDirectory()) throw new Error(`--report must name a file, but ${report} is a folder`);
  if (files.includes(report) || !/\.html?$/i.test(report)) {
    throw new Error(`--report would overwrite ${report}; name a new file or an .html one`);
  }
}

const typed = (values: Record<string, string | number | undefined>): string[] =>
  Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, String(value)]));

/** The flags given that only a log of who led when takes, as they are typed. */
export const logArguments = ({
  won,
  lost,
  work,
  program,
  permits,
  columns,
  zone,
  skew,
  openTerms,
}: CheckFlags): string[] => typed({ won, lost, work, program, permits, columns, zone, skew, 'open-terms': openTerms });

/** The arguments that judge these files again. */
export function commandFor(files: readonly string[], flags: CheckFlags): string[] {
  const { model, initial } = flags;
  return ['check', ...files, ...typed({ model, initial, require: flags.require?.join(',') }), ...logArguments(flags)];
}
