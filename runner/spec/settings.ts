import type { z } from 'zod';
import type { RunRequest } from './request.ts';
import { anyOf } from '../../nemesis/lists.ts';

/** The `--set` pairs. */
export type Settings = Readonly<Record<string, string>>;

export const settingsIn = ({ set = {} }: RunRequest): Settings =>
  Object.fromEntries(Object.entries(set).map(([key, value]) => [key, String(value)]));

/** A `--set` pair that is wrong. `problem` says so without naming the flag, for a pair that came from a file. */
export class BadSetting extends Error {
  constructor(
    message: string,
    readonly key: string,
    readonly problem: string,
  ) {
    super(message);
  }
}

export const keysOf = ({ shape }: z.ZodObject): string[] => Object.keys(shape);

export function rejectUnknownSettings(known: readonly string[], settings: Settings): void {
  const unknown = Object.keys(settings).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  const problem = `${unknown} means nothing to this run; choose ${anyOf([...new Set(known)])}`;
  throw new BadSetting(`--set ${problem}`, unknown, problem);
}

export function parseSettings<Options>(schema: z.ZodType<Options>, settings: Settings): Options {
  const parsed = schema.safeParse(settings);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  const key = String(path[0]);
  throw new BadSetting(`invalid --set ${key}=${settings[key]}: ${message}`, key, `${key}: ${message}`);
}
