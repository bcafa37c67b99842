import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { nacos2 } from '../../adapters/nacos/testing/builds.ts';
import { scratch } from '../../testing/cli.ts';
import { gate, withStatus } from '../testing/gate.ts';

const here = { cwd: import.meta.dirname, env: { NACOS_HOME: nacos2.home } };
const timeout = 600_000;

// Whoever has fetched Nacos has Maven and a JDK.
beforeEach(nacos2.needed);
beforeAll(async () => {
  if (nacos2.present) await execa('mvn', ['--batch-mode', '--quiet', 'package'], here);
}, timeout);

function gateOn(command, ...more) {
  // The client answers false to a timeout, and its usual 3 s are within reach of a loaded machine.
  const patient = ['--set', 'configRequestTimeout=12000', '--set', 'startup-ms=120000'];
  const common = ['--backend', 'nacos', '--clients', '3', '--expect', 'expectations.yaml', ...patient];
  return gate(['--adapter-command', command, ...common, ...more], here);
}

test('the official client passes with its expectations', { timeout }, async () => {
  const { exitCode, runs, output } = await gateOn('./adapter.sh', '--nemesis', 'client-pause', '--duration', '5');
  expect(exitCode, output).toBe(0);
  expect(withStatus('broken', runs['contract none'])).toContain('delete-result');
  expect(withStatus('held', runs['contract none'])).toContain('distinct-keys');
  for (const workload of ['cas', 'ownership']) expect(runs[`${workload} client-pause`].faults).toBeGreaterThan(0);
});

// Its leases are built on its CAS, so `cas` makes every call that `ownership` would.
test('it also passes when all clients lose replies', { timeout }, async () => {
  const scenario = join(scratch(), 'scenario.json');
  const faults = [{ fault: 'lost-reply', on: ['c0', 'c1', 'c2'], after: '1s', hold: '4s' }];
  writeFileSync(scenario, JSON.stringify({ workload: 'cas', faults, duration: '5s' }));
  const { exitCode, runs, output } = await gateOn('./adapter.sh', '--scenario', scenario);
  expect(exitCode, output).toBe(0);
  expect(runs['cas lost-reply'].faults).toBe(1);
});

test('changed to read then write, it fails with the same expectations', { timeout }, async () => {
  const folder = scratch();
  await execa('javac', ['-cp', 'target/adapter.jar', '-d', folder, 'testing/ReadThenWrite.java'], here);
  const java = `java -Xmx96m -XX:TieredStopAtLevel=1 -DJM.SNAPSHOT.PATH="${folder}" -cp "target/adapter.jar:${folder}"`;
  const { exitCode, runs, output } = await gateOn(`${java} ReadThenWrite`, '--workload', 'contract');
  expect(exitCode, output).toBe(1);
  expect(withStatus('broken', runs['contract none'])).toEqual(
    expect.arrayContaining([expect.stringMatching(/^(conditional-writes|one-cas-winner)$/)]),
  );
});
