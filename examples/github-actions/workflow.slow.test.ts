import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { missingPrograms } from '../../adapters/programs.ts';
import { parseRequest } from '../../bin/testing/parse-request.ts';
import { needs } from '../../testing/needs.ts';

const workflow = fileURLToPath(new URL('fencepost.yml', import.meta.url));

test('actionlint accepts the workflow', async (context) => {
  needs('actionlint', (await missingPrograms({ actionlint: '' })).length === 0)(context);
  expect(await execa('actionlint', [workflow], { reject: false })).toMatchObject({ exitCode: 0, stdout: '' });
});

test('its flags are those of the command, and it uploads a run that failed', () => {
  const { steps } = parse(readFileSync(workflow, 'utf8')).jobs.run;
  const words = steps
    .at(-2)
    .run.replaceAll(/\$\{\{.*?\}\}/g, '2')
    .split(' ');
  expect(parseRequest(words.slice(3))).toMatchObject({ adapter: './store.ts', shard: { index: 2, count: 3 } });
  expect(steps.at(-1)).toMatchObject({ uses: expect.stringContaining('upload-artifact'), if: 'always()' });
});
