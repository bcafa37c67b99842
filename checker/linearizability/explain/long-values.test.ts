import { expect, test } from 'vitest';
import { check } from '../../check.ts';
import { done, inTurn } from '../../testing/script.ts';
import { casRegister, kv, linearizable, queue } from '../linearizable.ts';
import { illegal } from '../model.ts';

async function violationOf(judge, ...operations) {
  const [violation] = (await check(inTurn(...operations), judge)).violations;
  expect(JSON.stringify(violation)).not.toMatch(/\\u000/);
  return { ...violation, impossible: violation.story.find(({ impossible }) => impossible).text };
}

test.for([40, 2000])(
  'a read that lacks one of %i appends shows the place, and so does the right answer',
  async (count) => {
    const items = Array.from({ length: count }, (_, nth) => `<${nth}>`);
    const read = done(1, 'get', items.toSpliced(20, 1).join(''));
    const { impossible, explanation } = await violationOf(kv, ...items.map((item) => done(0, 'append', item)), read);
    expect(impossible).toContain('<19><21>');
    expect(explanation).toContain('<19><20><21>');
    expect(impossible.length).toBeLessThan(200);
  },
);

test("a transaction of a user's model is shown whole, since any of its steps may be the one at fault", async () => {
  const lists = linearizable({
    initial: {},
    step(state, { output }) {
      const next = { ...state };
      for (const [f, key, value] of output) {
        if (f === 'append') next[key] = [...(next[key] ?? []), value];
        else if (String(next[key] ?? []) !== String(value)) return illegal;
      }
      return next;
    },
  });
  const around = (key, step) => [1, 2, 3].map((n) => ['append', key, n]).toSpliced(2, 0, step, ['append', key, 4]);
  const { story, explanation } = await violationOf(
    lists,
    done(0, 'txn', around('a', ['append', 'x', 777])),
    done(1, 'txn', around('b', ['r', 'x', [888]])),
  );
  expect(story.map(({ text }) => text).join()).toMatch(/'x', 777.*'x', \[ 888 \]/);
  expect(explanation).toContain('x: [ 777 ]');
});

test('long values that differ only in the middle can be told apart, and stay short', async () => {
  const [a, b] = ['first', 'second'].map((word) => `${'x'.repeat(500)}${word}${'y'.repeat(500)}`);
  const stale = await violationOf(casRegister, done(0, 'write', a), done(0, 'write', b), done(1, 'read', a));
  const taken = done(1, 'dequeue', null, { output: b });
  const skipped = await violationOf(queue, done(0, 'enqueue', a), done(0, 'enqueue', b), taken);
  for (const { story, headline } of [stale, skipped]) {
    expect(story.map(({ text }) => text).join()).toMatch(/first.*second/);
    expect(headline.length).toBeLessThan(350);
  }
});
