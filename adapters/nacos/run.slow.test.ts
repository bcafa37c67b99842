import { readFileSync } from 'node:fs';
import { beforeEach, describe, expect, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../testing/cli.ts';
import { builds, nacos2 } from './testing/builds.ts';

const [build] = builds(nacos2);

async function run(flags) {
  const args = ['run', '--backend', 'nacos', '--seed', '1', '--json', '--out', scratch(), ...flags.split(' ')];
  const { stdout, stderr, exitCode } = await fencepost(args, { env: { NACOS_HOME: build.home } });
  expect(exitCode, stderr).not.toBe(2);
  const [result] = jsonLines(stdout);
  const history = jsonLines(readFileSync(`${result.dir}/history.jsonl`, 'utf8'));
  const healed = history.findLastIndex(({ process }) => process === 'nemesis');
  return {
    ...result,
    ...JSON.parse(readFileSync(`${result.dir}/run.json`, 'utf8')),
    servedAfterHealing: history.slice(healed).some(({ type }) => type === 'ok'),
  };
}

// Whether these runs meet one of Nacos's races is chance, so their verdicts are left open.
describe(build.name, { timeout: 600_000 }, () => {
  beforeEach(build.needed);

  test('three nodes serve CASes through partitions', async () => {
    const result = await run('--nodes 3 --workload cas --nemesis partition --duration 30');
    expect(result).toMatchObject({ nodes: 3, server: expect.stringMatching(/^Nacos \d/), servedAfterHealing: true });
    expect(result.landed.partition).toBeGreaterThan(0);
    expect(result.operations.ok).toBeGreaterThan(0);
  });

  test('one node serves again after a kill and a pause', async () => {
    const result = await run('--workload cas --nemesis kill,pause --duration 8');
    expect(result).toMatchObject({ nodes: 1, landed: { kill: 1, pause: 1 }, servedAfterHealing: true });
  });
});

test.each([
  ['', /NACOS_HOME.*fetch-nacos\.sh/s],
  ['/nowhere', /\/nowhere\/target\/nacos-server\.jar/],
])('with NACOS_HOME=%j a run says what is missing', async (NACOS_HOME, cause) => {
  const args = ['run', '--backend', 'nacos', '--host', 'namespaces', '--out', scratch()];
  const { stderr, exitCode } = await fencepost(args, { env: { NACOS_HOME } });
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(cause)]);
});
