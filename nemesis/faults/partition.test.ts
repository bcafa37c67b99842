import { expect, test } from 'vitest';
import { partition } from './partition.ts';

const three = ['n1', 'n2', 'n3'];
const aim = (nodes, parameters, all = three) =>
  partition.aim({ nodes, servers: { nodes: all, block: async (routes) => routes } }, parameters);

test.each([
  [{}, 'n2 was cut off from n1 and n3', ['n2>n1', 'n2>n3', 'n1>n2', 'n3>n2']],
  [{ bridge: 'n1' }, 'n2 was cut off from n3, while n1 still reached both sides', ['n2>n3', 'n3>n2']],
  [{ bridge: 'n2' }, 'n2 was cut off from n1, while n3 still reached both sides', ['n2>n1', 'n1>n2']],
  [{ 'one-way': true }, 'n2 could send to n1 and n3 but heard nothing back', ['n1>n2', 'n3>n2']],
])('%j: %s', async (parameters, description, routes) => {
  const injection = aim(['n2'], parameters);
  expect(injection.description).toBe(description);
  expect(new Set((await injection.inject()).map((route) => route.join('>')))).toEqual(new Set(routes));
});

test('a bridge among five leaves each side a majority with the middle', () => {
  const { description } = aim(['n2'], { bridge: 'n1' }, [...three, 'n4', 'n5']);
  expect(description).toBe('n2 and n3 were cut off from n4 and n5, while n1 still reached both sides');
});

test('a bridge that cannot be built is no fault', () => {
  expect(aim(['n1', 'n2'], { bridge: 'n3' })).toEqual({ whyNot: 'no node is left for the other side' });
  expect(aim(['n1'], { bridge: 'n4' })).toEqual({ whyNot: 'there is no node n4 to be its bridge' });
});
