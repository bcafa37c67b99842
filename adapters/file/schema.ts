import { z } from 'zod';
import { managerNames } from '../programs.ts';

/** YAML reads `true` and `5` as a boolean and a number, where a shell or an adapter wants text. */
const text = z.union([z.string(), z.number(), z.boolean()], 'it must be text').transform(String);

export const command = z
  .union([z.string(), z.boolean()], 'it must be a shell command, written as one text')
  .transform(String)
  .refine((script) => script.trim() !== '' && !script.includes('\0'), 'it must be a shell command');

function wholeNumber(least: number, most: number) {
  const error = `it must be a whole number from ${least} to ${most}`;
  return z.int(error).min(least, error).max(most, error);
}

/** `3` means `[3]`. */
const numbers = (most: number) =>
  z.preprocess(
    (value) => (value === undefined || Array.isArray(value) ? value : [value]),
    z
      .array(wholeNumber(1, most))
      .min(1, 'it must list at least one number')
      .refine((list) => new Set(list).size === list.length, 'it lists a number twice'),
  );

export const milliseconds = wholeNumber(100, 3_600_000);

export const imageName = z.string().regex(/^\S+$/, "it must be an image's name, such as redis:7");

const optionName = z.string().regex(/^[a-z][\w-]*$/i);
const byOptionName = <Value extends z.ZodType>(value: Value) =>
  z.record(optionName, value, {
    error: ({ code }) =>
      code === 'invalid_key'
        ? 'a name starts with a letter, and has only letters, digits, _ and -'
        : 'it must be a map of names to values',
  });

const isMap = (value: unknown): boolean => typeof value === 'object' && value !== null;

/** A value alone is the default. */
const option = z.preprocess(
  (value) => (isMap(value) ? value : { default: value ?? '' }),
  z
    .strictObject({
      default: text,
      values: z.array(text).min(1).optional(),
      description: z.string().optional(),
      /** Another option, at whose default this one has no effect. */
      needs: z.string().optional(),
    })
    .refine((declared) => declared.values?.includes(declared.default) ?? true, {
      path: ['default'],
      error: 'it must be one of the values',
    }),
);

const need = z.strictObject({
  what: z.string(),
  check: command,
  install: z.union(
    [z.string(), z.partialRecord(z.enum(managerNames), z.string())],
    `it must be a command, or the names of packages for ${managerNames.join(', ')}`,
  ),
});

/** A backend file, as backends/README.md describes it. What it yields is plain data, which it accepts again. */
export const backendFile = z.strictObject(
  {
    name: text.pipe(
      z.string().regex(/^[a-z\d][\w.-]{0,63}$/i, 'it must be one word of at most 64 letters, digits, _, - and .'),
    ),
    nodes: numbers(9).default([1]),
    ports: numbers(65535),
    announces: z.boolean('it must be true or false').default(true),
    image: imageName.optional(),
    'memory-mb': wholeNumber(1, 1_000_000).default(200),
    options: byOptionName(option).default({}),
    needs: z.array(need).default([]),
    'shared-setup': command.optional(),
    setup: command.optional(),
    start: command,
    ready: command.optional(),
    leader: command.optional(),
    version: command.optional(),
    adapter: byOptionName(
      z.union([text, z.strictObject({ file: z.string() })], 'it must be a value, or { file: PATH }'),
    ).default({}),
    timing: z
      .strictObject({
        'ttl-ms': milliseconds.default(2000),
        'election-ms': wholeNumber(0, 3_600_000).default(3000),
        'failover-ms': milliseconds.default(10_000),
        'takeover-ms': milliseconds.optional(),
        'takeover-ttls': wholeNumber(1, 100).optional(),
        'timeout-ms': milliseconds.default(1000),
        'startup-ms': milliseconds.default(30_000),
      })
      .prefault({}),
    survives: z.array(z.string()).optional(),
    libfaketime: z.boolean('it must be true or false').default(true),
  },
  {
    error: ({ code }) =>
      code === 'invalid_type' ? 'a backend file needs the fields name, ports and start' : undefined,
  },
);

export type BackendFile = z.output<typeof backendFile>;
