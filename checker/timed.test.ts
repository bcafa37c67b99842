import { describe, expect, test } from 'vitest';
import { casRegister, checkOperations, illegal, oneOf } from '../index.ts';

const queue = {
  initial: [],
  step(items, { input, output, outcome }) {
    if (input !== 'take') return [...items, input];
    return outcome === 'info' || output === items[0] ? items.slice(1) : illegal;
  },
};

const counter = {
  initial: 0,
  step: (count, { input, output }) => (input === 'add' ? count + 1 : output === count ? count : illegal),
};

const verdictOf = async (operations, model) => (await checkOperations(operations, model)).verdict;

test('equal times count as concurrent, and results number operations as they were given', async () => {
  const operations = (secondCall) => [
    { input: 'take', output: 'b', call: 30, return: 40 },
    { input: 'a', call: 0, return: 10 },
    { input: 'b', call: secondCall, return: 20 },
  ];
  expect((await checkOperations(operations(10), queue)).order().get(null)).toEqual([2, 1, 0]);
  const [violation] = (await checkOperations(operations(11), queue)).violations;
  expect(violation.operations).toEqual([0, 1, 2]);
  expect(violation.story.at(-1)).toMatchObject({ operation: 0, text: expect.stringMatching(/"take" and got "b"/) });
});

test('a built-in model takes timed operations too', async () => {
  const write = { f: 'write', input: 1, call: 2n ** 62n, return: 2n ** 62n + 1n };
  const read = (call) => ({ f: 'read', input: null, output: null, call, return: call });
  expect(await verdictOf([write, read(write.return)], casRegister)).toBe('pass');
  expect(await verdictOf([write, read(write.return + 1n)], casRegister)).toBe('violation');
});

test('a return before its call is refused', async () => {
  await expect(verdictOf([{ input: 'a', call: 2, return: 1 }], queue)).rejects.toThrow(/operation 0 needs/);
});

test('a step may lead to several states', async () => {
  const lossy = {
    ...counter,
    step: (count, call) => (call.input === 'add' ? oneOf(count, count + 1) : counter.step(count, call)),
  };
  const history = (output) =>
    [0, 2, 4].map((call) => ({ input: call < 4 ? 'add' : 'get', output, call, return: call + 1 }));
  const verdicts = await Promise.all([0, 1, 2, 3].map((output) => verdictOf(history(output), lossy)));
  expect(verdicts).toEqual(['pass', 'pass', 'pass', 'violation']);
});

test('parts are independent only where the model says so', async () => {
  const operations = [
    { key: 'a', input: 'add', call: 0, return: 1 },
    { key: 'b', input: 'get', output: 0, call: 2, return: 3 },
  ];
  expect(await verdictOf(operations, { ...counter, partition: ({ key }) => key })).toBe('pass');
  expect((await checkOperations(operations, counter)).violations[0].explanation).toMatch(
    /give the model a `partition`/,
  );
});

test('a failed call reaches the model only if it saw the state', async () => {
  const operations = [
    { input: 'add', call: 0, return: 1 },
    { input: 'get', output: 0, call: 2, return: 3, outcome: 'fail' },
  ];
  expect(await verdictOf(operations, counter)).toBe('inconclusive');
  expect(await verdictOf(operations, { ...counter, sawState: () => true })).toBe('violation');
});

describe('unknown outcomes', () => {
  const adds = Array.from({ length: 60 }, (_, call) => ({ input: 'add', call }));

  test('that are alike are counted, not combined', async () => {
    const get = (output) => ({ input: 'get', output, call: 100, return: 101 });
    expect(await verdictOf([...adds, get(60)], counter)).toBe('pass');
    expect(await verdictOf([...adds, get(61)], counter)).toBe('violation');
  });

  test('are not alike to a model that looks at their process', async () => {
    const lastCaller = {
      initial: -1,
      step: (last, { input, output, process }) => (input === 'add' ? process : output === last ? last : illegal),
    };
    const gets = [7, 3].map((output, nth) => ({ input: 'get', output, call: 100 + 2 * nth, return: 101 + 2 * nth }));
    expect(await verdictOf([...adds.slice(0, 9), ...gets], lastCaller)).toBe('pass');
  });
});

test.for([
  [{ initial: 0 }, /must have an `initial` state and a `step/],
  [{ initial: 0, step() {} }, /returned nothing/],
  [{ initial: 0, step: () => false }, /returned false/],
  [{ initial: 0, step: () => [false, 0] }, /returned \[boolean, state\]/],
  [{ initial: 0, step: async () => 0 }, /returned a promise/],
  [{ initial: [], step: (items) => (items.push(1), items) }, /changed the state/],
  [{ initial: 0, step: () => 1, readOnly: () => true }, /read-only/],
  [{ initial: new Date(0), step: (date) => date }, /`fingerprint`/],
  [{ initial: 0, step: (_, { output }) => output.count }, /the model failed at this "\w+"/],
])('a mistake in a model stops the check, and gives no verdict (%#)', async ([model, message]) => {
  await expect(verdictOf([{ input: 'add', call: 0, return: 1 }], model)).rejects.toThrow(message);
});
