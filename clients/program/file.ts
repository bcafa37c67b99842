import { z } from 'zod';
import { command, imageName, milliseconds } from '../../adapters/file/schema.ts';

const pattern = z
  .string('it must be a regular expression, written as one text; put it in quotes')
  .superRefine((source, context) => {
    try {
      if (new RegExp(source).test('')) context.addIssue('it matches an empty line, and so says nothing');
    } catch (error) {
      context.addIssue((error as Error).message);
    }
  });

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
  .superRefine(({ won, lost, work, leads }, context) => {
    const refuse = (message: string, ...path: string[]) => context.addIssue({ code: 'custom', message, path });
    if (!(won ?? work ?? leads)) refuse('nothing says when a copy leads; add won, leads or work');
    else if (won && leads) refuse('won already says when a copy leads; keep one of the two', 'leads');
    else if (lost && !won) refuse('it ends the term that won begins, so add won', 'lost');
    else if (lost && lost === won) refuse('it is the same as won', 'lost');
  });

export type ProgramFile = z.output<typeof programFile>;
