import { execa } from 'execa';
import { beforeEach, expect, test } from 'vitest';
import { missingPrograms } from '../../adapters/programs.ts';
import { needs } from '../../testing/needs.ts';
import { expectElectorToPass } from '../testing/elector.ts';
import { withStatus } from '../testing/gate.ts';

const cwd = import.meta.dirname;

beforeEach(needs('go and etcd', (await missingPrograms({ go: 'go', etcd: 'etcd' })).length === 0));

test("etcd's Mutex passes through the Go bridge", { timeout: 600_000 }, async () => {
  await execa({ cwd })`cp ../../bridges/fencepost_bridge.go .`;
  await execa({ cwd })`go build -buildvcs=false -o adapter`;
  const run = await expectElectorToPass('etcd', './adapter', cwd);
  expect(withStatus('held', run)).toContain('rising-tokens');
});
