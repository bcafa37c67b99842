import { z } from 'zod';
import type { Library } from './manifest.ts';

/** The schema of a library's own `--set` keys. */
export function optionsOf({ options }: Library): z.ZodObject & z.ZodType<Record<string, string>> {
  const shape = Object.entries(options).map(([key, { values, default: usual, description }]) => {
    const value: z.ZodType<string, string> = values ? z.enum(values) : z.string();
    return [key, value.default(usual).describe(description)] as const;
  });
  return z.object(Object.fromEntries(shape));
}
