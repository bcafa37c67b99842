import { z } from 'zod';
import { command, imageName, milliseconds } from '../../adapters/file/schema.ts';

const pattern = z.string('it must be a regular expression, written as one text; put it in quotes');

export const patternNames = ['won', 'lost', 'work'] as const;

export type PatternName = (typeof patternNames)[number];

/** A program file, as docs/programs.md describes it. */
export const programFile = z
  .strictObject(
    {
      start: command,
      'ttl-ms': milliseconds,
      won: pattern.optional(),
      lost: pattern.optional(),
      work: pattern.optional(),
      leads: command.optional(),
      setup: command.optional(),
      prepare: command.optional(),
      image: imageName.optional(),
    },
    {
      error: ({ code }) =>
        code === 'invalid_type' ? 'a program file needs the fields start, ttl-ms and won' : undefined,
    },
  )
  .refine(
    ({ won, work, leads }) => (won ?? work ?? leads) !== undefined,
    'nothing says when a copy leads; add won, leads or work',
  );

export type ProgramFile = z.output<typeof programFile>;
