import { expect, test } from 'vitest';
import { NotApplied } from './contract.ts';
import { RequestChannel } from './request-channel.ts';

function connected(methods) {
  const near = new RequestChannel((message) => far.receive(message));
  const far = new RequestChannel(
    (message) => near.receive(message),
    ({ method, args }) => methods[method](...args),
  );
  return near;
}

test('each reply reaches its own call, in whatever order they come', async () => {
  let finish;
  const channel = connected({ slow: () => new Promise((resolve) => (finish = resolve)), add: (a, b) => a + b });
  const slow = channel.call('slow');
  finish(await channel.call('add', 1, 2));
  expect(await slow).toBe(3);
});

test('only a NotApplied arrives as one', async () => {
  const channel = connected({ refuse: () => Promise.reject(new NotApplied('no')), fail: () => Promise.reject('lost') });
  await expect(channel.call('refuse')).rejects.toBeInstanceOf(NotApplied);
  await expect(channel.call('fail')).rejects.toMatchObject({ name: 'Error', message: "'lost'" });
});

test('closing rejects the open calls and the later ones', async () => {
  const channel = connected({ hang: () => new Promise(() => {}) });
  const open = channel.call('hang');
  channel.close(new Error('gone'));
  await expect(open).rejects.toThrow('gone');
  await expect(channel.call('hang')).rejects.toThrow('gone');
});
