import { expect, test } from 'vitest';
import { matches, Triggers } from './trigger.ts';

const event = { type: 'ok', f: 'cas', key: '/em/p0', value: { node: 'c1', swap: [null, 'x'] } };

test.each([
  [{ f: 'cas' }, true],
  [{ f: 'cas', type: 'invoke' }, false],
  [{ key: '/em/*' }, true],
  [{ key: '/em/' }, false],
  [{ value: { node: 'c1' } }, true],
  [{ value: { swap: [null] } }, true],
  [{ value: { swap: ['x'] } }, false],
  [{ value: { node: { deeper: 1 } } }, false],
])('%j matches: %s', (pattern, expected) => {
  expect(matches(pattern, event)).toBe(expected);
});

test('a trigger fires once, and holds its client until it is released', async () => {
  const [triggers, firings] = [new Triggers(), []];
  triggers.arm({ f: 'cas' }, (firing) => firings.push(firing));
  expect(triggers.see('c0', { f: 'read' })).toBeUndefined();
  const held = triggers.see('c1', event).then(() => 'released');
  expect(triggers.see('c2', event)).toBeUndefined();
  expect(
    await Promise.race([
      held,
      Promise.resolve()
        .then()
        .then(() => 'held'),
    ]),
  ).toBe('held');
  firings[0].release();
  expect([await held, firings.map(({ client }) => client)]).toEqual(['released', ['c1']]);
});

test.each([
  [{ phase: 'leading' }, 2],
  [{ phase: 'leading', message: 2 }, 4],
  [{ message: 3 }, 4],
  [{ phase: 'waiting' }, -1],
  [{ f: 'sent' }, -1],
])('%j fires at place %i', (when, expected) => {
  const triggers = new Triggers();
  const places = [
    ['campaigning', 0],
    ['campaigning', 1],
    ['leading', 0],
    ['leading', 1],
    ['leading', 2],
  ].map(([phase, number]) => ({ phase, number, request: number > 0 ? { connection: 1, number } : undefined }));
  triggers.arm(when, () => {});
  expect(places.findIndex((place) => triggers.reach('c0', place) !== undefined)).toBe(expected);
});
