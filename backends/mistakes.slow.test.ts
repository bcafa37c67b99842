import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shippedBackends } from '../adapters/file/shipped.ts';
import { fencepost, scratch } from '../testing/cli.ts';

function saved(text) {
  const path = join(scratch(), 'store.yaml');
  writeFileSync(path, text);
  return path;
}

const sound = 'name: mine\nports: [1]\nstart: serve\n';

test('a mistake is exit 2', async () => {
  const flags = ['--backend', saved(`${sound}nodes: many`), '--adapter-command', 'true', '--out', scratch()];
  expect(await fencepost(['run', ...flags])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('store.yaml:4'),
  });
});

test('doctor knows every shipped backend, and how to install what one lacks', async () => {
  const { stdout } = await fencepost(['doctor'], { env: { PATH: scratch() } });
  for (const name of shippedBackends) expect(stdout).toContain(`${name} on the namespaces host`);
  expect(stdout).toMatch(/needs the program kube-apiserver: .*conda-forge kubernetes-server/);
});
