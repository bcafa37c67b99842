import { z } from 'zod';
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

/** A length of time that a setting gives. */
export const milliseconds = z.coerce.number().int().min(100).max(3_600_000);

export const keysOf = ({ shape }: z.ZodObject): string[] => Object.keys(shape);

/** Throws at a key that none of these runs reads. It would be printed in the heading, and change nothing. */
export function rejectIdleSettings(settings: Settings, runs: readonly { settingKeys: readonly string[] }[]): void {
  const read = new Set(runs.flatMap(({ settingKeys }) => settingKeys));
  const idle = Object.keys(settings).find((key) => !read.has(key));
  if (idle === undefined) return;
  const problem = `${idle} means nothing to this run; choose ${anyOf([...read])}`;
  throw new BadSetting(`--set ${problem}`, idle, problem);
}

export function parseSettings<Options>(schema: z.ZodType<Options>, settings: Settings): Options {
  const parsed = schema.safeParse(settings);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  const key = String(path[0]);
  throw new BadSetting(`invalid --set ${key}=${settings[key]}: ${message}`, key, `${key}: ${message}`);
}
