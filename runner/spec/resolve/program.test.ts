import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../../testing/cli.ts';
import { argumentsOf } from '../again.ts';
import { readProgram } from './program.ts';
import { resolve } from './resolve.ts';

const head = 'start: exec ./scheduler\nttl-ms: 15000\n';

function saved(text, name = 'program.yaml') {
  const path = join(scratch(), name);
  writeFileSync(path, text);
  return path;
}

test.each([
  [`${head}won: a\nloss: b`, ':4: there is no field "loss"'],
  [`${head}won: a\nwork: (b`, ':4: work: "(b" is not a regular expression'],
  [`${head}won: a\nlost: a`, ':4: lost: it is the same as won'],
  [`${head}won: a|`, ':3: won: "a|" matches even an empty line'],
  [`${head}won: [leader]`, ':3: won: it must be a regular expression'],
  [`${head}won: a\nsetup:`, ':4: setup: it must be a shell command'],
  [`${head}lost: a`, ':1: nothing says when a copy leads'],
  ['start: x\nttl-ms: 15s\nwon: a', ':2: ttl-ms: it must be a whole number'],
  ['ttl-ms: 1000\nwon: a', ':1: start: it is missing'],
  ['', ':1: a program file needs the fields'],
])('%j is refused with its line', (text, message) =>
  expect(readProgram(saved(text))).rejects.toThrow(`program.yaml${message}`),
);

test('a file with a byte order mark and CRLF reads as any other, and a number is a pattern as typed', async () => {
  const file = await readProgram(saved(`\ufeff${head}won: 0200\n`.replaceAll('\n', '\r\n')));
  expect(file).toEqual({ start: 'exec ./scheduler', 'ttl-ms': 15_000, won: '0200' });
});

test('two programs run one election at the longer TTL, and the Again command names both', async () => {
  const program = [saved(`${head}won: a`, 'v1.yaml'), saved('start: x\nttl-ms: 20000\nwork: b', 'v2.yaml')];
  const spec = await resolve({ program });
  expect(spec).toMatchObject({ suite: false, workloads: [{ name: 'election', timing: { ttlMs: 20_000 } }] });
  expect(argumentsOf(spec, true).join(' ')).toContain(`--program ${program[0]} --program ${program[1]} --workload`);
});

test.each([
  [{ backend: 'memory' }, 'no program can reach'],
  [{ workload: 'cas' }, 'a program runs only election'],
  [{ adapterCommand: 'x' }, 'give --adapter-command or --program, not both'],
  [{ set: { permits: 2 } }, 'permits needs an adapter'],
])('a program is refused with %j', (flags, message) =>
  expect(resolve({ program: saved(`${head}won: a`), ...flags })).rejects.toThrow(message),
);

test('two commands take turns, and need two clients', async () => {
  const request = { adapterCommand: ['old', 'new'], workload: 'cas' };
  expect((await resolve(request)).clients.map(({ name }) => name)).toEqual(['old', 'new']);
  await expect(resolve({ ...request, clients: 1 })).rejects.toThrow('--clients 2 or more');
  await expect(resolve({ adapterCommand: ['a', 'b', 'c'] })).rejects.toThrow('once, or twice for a rollout');
});
