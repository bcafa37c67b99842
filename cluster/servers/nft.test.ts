import { expect, test } from 'vitest';
import { inBatches } from './nft.ts';

test('scripts that wait together run as one for each verb, and one batch at a time', async () => {
  const ran = [];
  let running = 0;
  const nft = inBatches(async (script) => {
    ran.push([++running, script.split('\n').length]);
    await Promise.resolve();
    running--;
    return script;
  });
  const adds = Array.from({ length: 30 }, (_, n) => `add table t${n}`);
  const outputs = await Promise.all([...adds, 'list table a', 'list table b'].map(nft));
  expect(ran).toEqual([
    [1, 25],
    [1, 5],
    [1, 1],
  ]);
  expect(adds.filter((script, at) => !outputs[at].split('\n').includes(script))).toEqual([]);
  expect(outputs.slice(30)).toEqual(['list ruleset', 'list ruleset']);
  expect(await nft('add table later')).toBe('add table later');
});

test('a batch that fails does not keep the next from running', async () => {
  const nft = inBatches(async (script) => (script.startsWith('delete') ? Promise.reject(new Error('refused')) : 'ran'));
  expect(await Promise.allSettled([nft('delete table a'), nft('add table b')])).toMatchObject([
    { status: 'rejected' },
    { value: 'ran' },
  ]);
});
