import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { fencepost } from '../../../testing/cli.ts';

const cwd = fileURLToPath(new URL('../../../checker/testing/cases/', import.meta.url));
const rows = readFileSync(`${cwd}verdicts.tsv`, 'utf8').trimEnd().split('\n').slice(1);

test.for(rows.map((row) => row.split('\t')))('check %s %s exits with %s', async ([file, flags, exit, anomaly]) => {
  const { exitCode, stdout } = await fencepost(['check', ...`${file} ${flags}`.trim().split(' '), '--json'], { cwd });
  expect(exitCode).toBe(Number(exit));
  if (anomaly) expect(JSON.parse(stdout).violations.map((violation) => violation.anomaly)).toContain(anomaly);
});

test.for([
  ['kill-then-start.edn', /n1 was killed[^]*n1 was started again[^]*n1 was cut off from n2 and n3/],
  ['cas-without-a-pair.edn', /edn:3: .*\[key \[old new\]\]/],
  ['write-returns-another-value.jsonl', /jsonl:1: .*"request-1" but returns "v7"/],
])('%s is explained', async ([file, words]) => {
  const { stdout, stderr } = await fencepost(['check', file], { cwd });
  expect(stdout + stderr).toMatch(words);
});
