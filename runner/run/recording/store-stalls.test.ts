import { expect, test } from 'vitest';
import { virtualTime } from '../../../cluster/clock.ts';
import { commandProbe, probeStore, writeProbe } from './store-stalls.ts';

/** Each write takes the next of these times, and fails after it if that is negative. */
async function stallsOf(times, probeOf = writeProbe, checkAt = 0) {
  const time = virtualTime();
  const { clock } = time;
  const stalls = [];
  async function put() {
    const ms = times.shift() ?? 1;
    await clock.sleep(Math.abs(ms));
    if (ms < 0) throw new Error('refused');
  }
  const probing = probeStore(probeOf(put), clock, (ms) => stalls.push(ms));
  if (checkAt) clock.after(checkAt, () => probing.check());
  await time.drive(clock.sleep(2000));
  probing.stop();
  return stalls;
}

test('a slow write, a failed one and one that is still open at the end are stalls, but not the first', async () => {
  expect(await stallsOf([200, 5, 300, -5, 9000])).toEqual([300, 5, 1090]);
});

test('a write that is still open can be reported as far as it has lasted', async () => {
  expect(await stallsOf([5, 900], writeProbe, 505)).toEqual([400, 900]);
});

test('a command shows a stall only if it takes a quarter of the TTL longer than at its fastest', async () => {
  expect(await stallsOf([20, 270, 350], (send) => commandProbe(send, 1200))).toEqual([350]);
});

test('a store that never takes a write has not stalled', async () => {
  expect(await stallsOf(Array(100).fill(-5))).toEqual([]);
});
