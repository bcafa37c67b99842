import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runRequest } from '../runner/testing/runs.ts';
import { forgetSecrets, mask } from './mask.ts';

async function outcome() {
  const { runs } = await runRequest({ workload: 'ownership', clients: 3, durationSeconds: 3 });
  const [{ dir, record }] = runs;
  const { verdict, guarantees, command, backend } = record;
  // Only the folder differs between the commands.
  return {
    verdict,
    guarantees,
    backend,
    command: command.slice(0, command.indexOf('--out')),
    history: readFileSync(join(dir, 'history.jsonl'), 'utf8'),
  };
}

test.for(['1', 'ok', 'memory'])('the password %s changes nothing in a run', async (password) => {
  const plain = await outcome();
  vi.stubEnv('FENCEPOST_PASSWORD', password);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    forgetSecrets();
  });
  expect(await outcome()).toEqual(plain);
  expect(mask(password)).toBe('***');
});
