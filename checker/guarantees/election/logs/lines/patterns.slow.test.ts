import { expect, test } from 'vitest';
import { compilePattern, LinePatterns } from './patterns.ts';

const trap = `${'a'.repeat(60)}!`;

test('gives each match with its groups', () => {
  const patterns = new LinePatterns({ won: '(?i)(?P<who>\\w+) LEADS (?<key>\\w+)', work: 'jobs' });
  expect(patterns.match(['nothing', 'a leads jobs'])).toEqual([
    { at: 1, name: 'won', who: 'a', key: 'jobs' },
    { at: 1, name: 'work' },
  ]);
});

test('matches a pattern that would backtrack for years', () => {
  expect(new LinePatterns({ won: '^(a+)+$' }).match([trap, 'aaa'])).toEqual([{ at: 1, name: 'won' }]);
});

test('gives up on one that only backtracking can match', () => {
  expect(() => new LinePatterns({ lost: '^(a+)+\\1$' }).match(['b', trap])).toThrow(
    expect.objectContaining({ at: 1, message: expect.stringMatching(/"lost" pattern .* takes too long/) }),
  );
});

test.for([
  ['won (', /not a regular expression \(unterminated group\)/],
  ['won|', /matches even an empty line/],
])('refuses %s', ([source, message]) => expect(() => compilePattern(source)).toThrow(message));
