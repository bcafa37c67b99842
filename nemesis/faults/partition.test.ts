import { expect, test } from 'vitest';
import { partition } from './partition.ts';

async function blocked(nodes, choice) {
  let routes;
  const servers = { nodes, leader: async () => 'n2', block: async (given) => (routes = given) };
  const injection = await partition.aim({ servers, clients: [] }, { offset: 0, pick: 0, ...choice });
  await injection.inject();
  return { description: injection.description, routes: new Set(routes.map((route) => route.join('>'))) };
}

const three = ['n1', 'n2', 'n3'];

test.each([
  [0, 'n2 was cut off from n1 and n3', ['n2>n1', 'n2>n3', 'n1>n2', 'n3>n2']],
  [1, 'n1 was cut off from n2 and n3', ['n1>n2', 'n1>n3', 'n2>n1', 'n3>n1']],
  [3, 'n2 was cut off from n3, while n1 still reached both sides', ['n2>n3', 'n3>n2']],
  [5, 'n2 could send to n1 and n3 but heard nothing back', ['n1>n2', 'n3>n2']],
])('round %i: %s', async (round, description, routes) => {
  expect(await blocked(three, { round })).toEqual({ description, routes: new Set(routes) });
});

test('a bridge among five leaves each side a majority with the middle', async () => {
  const { description } = await blocked([...three, 'n4', 'n5'], { round: 3 });
  expect(description).toBe('n2 and n3 were cut off from n4 and n5, while n1 still reached both sides');
});
