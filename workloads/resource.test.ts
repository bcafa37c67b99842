import { expect, test } from 'vitest';
import { Resource } from './resource.ts';

test("a reader's work is refused only below a writer's token, and a writer's below any", () => {
  const resource = new Resource();
  const outcome = ([token, mode]) => resource.receive('k', token, mode === 'read').type;
  const acts = [
    [2, 'write', 'ok'],
    [4, 'read', 'ok'],
    [3, 'read', 'ok'],
    [1, 'read', 'fail'],
    [3, 'write', 'fail'],
    [5, 'write', 'ok'],
    [4, 'read', 'fail'],
  ];
  expect(acts.map(outcome)).toEqual(acts.map(([, , expected]) => expected));
});
