import { describe, expect, test } from 'vitest';
import { check } from '../check.ts';
import { casRegister, kv, multiRegister, mutex } from './linearizable.ts';
import * as registers from './models/cas-register.ts';
import { done, inTurn, tangle } from '../testing/script.ts';
import { flawIn } from './verify.ts';

const mismatch = { type: 'fail', error: 'mismatch' };
const verdictOf = async (judge, ...operations) => (await check(inTurn(...operations), judge)).verdict;

describe('explanations', () => {
  test.for([
    ['stale-read', [done(0, 'write', 1), done(1, 'write', 2), done(2, 'read', 1)], /could only have returned 2/],
    ['lost-write', [done(0, 'write', 1), done(1, 'write', 2), done(2, 'cas', [1, 3])], /so it found 1/],
    ['two-cas-winners', [done(0, 'cas', [null, 1]), done(1, 'cas', [null, 2])], /the other had to be refused/],
    ['failed-write-read', [done(0, 'write', 1, { type: 'fail' }), done(1, 'read', 1)], /was reported as failed/],
    ['future-read', [done(0, 'read', 1), done(1, 'write', 1)], /began only after that answer/],
    ['unwritten-value', [done(0, 'read', 0)], /--initial/],
    ['false-mismatch', [done(0, 'write', 1), done(1, 'cas', [1, 2], mismatch)], /But it was 1 when the write of 1/],
  ])('%s', async ([anomaly, operations, words]) => {
    const [violation] = (await check(inTurn(operations.flat()), casRegister)).violations;
    expect(violation).toMatchObject({ anomaly, explanation: expect.stringMatching(words) });
    expect(violation.operations).toEqual(operations.map((_, nth) => 2 * nth));
  });

  test('an anomaly without a name is told by the few operations that contradict each other', async () => {
    const history = inTurn(
      done(0, 'write', 1),
      done(1, 'write', 1, { type: 'info' }),
      done(0, 'write', 2),
      done(0, 'read', 1),
      done(0, 'write', 3),
      done(0, 'read', 3),
      done(0, 'read', 1),
    );
    const [{ anomaly, story, explanation }] = (await check(history, casRegister)).violations;
    expect(anomaly).toBe('no-order');
    expect(story.map(({ text }) => text)).toEqual([
      'wrote 1',
      'tried to write 1, and got no answer',
      'wrote 2',
      'read 1',
      'wrote 3',
      'read 1  ← impossible',
    ]);
    expect(explanation).toMatch(/but only once/);
  });

  test('a read of what a doomed CAS wrote is traced to that CAS', async () => {
    const history = inTurn(
      done(0, 'write', 1),
      done(0, 'write', 2),
      done(1, 'cas', [1, 3], { type: 'info' }),
      done(2, 'read', 3),
    );
    expect((await check(history, casRegister)).violations).toMatchObject([
      { anomaly: 'lost-write', operations: [0, 2, 4, 6] },
    ]);
  });

  test('a lock is spoken of as a lock', async () => {
    const { violations } = await check(inTurn(done(0, 'acquire'), done(1, 'acquire')), mutex);
    expect(violations).toMatchObject([{ anomaly: 'two-holders', headline: 'the lock was acquired while it was held' }]);
  });
});

describe('values', () => {
  test.for([
    [{ a: 1, b: [2] }, { b: [2], a: 1 }, 'pass'],
    [42n, 42, 'pass'],
    [0, -0, 'pass'],
    [2n ** 53n + 1n, 2 ** 53, 'violation'],
    [2n ** 60n, 2 ** 60, 'pass'],
    [1, '1', 'violation'],
    [[1], '[1]', 'violation'],
    [false, null, 'violation'],
  ])('writing %o and reading %o is a %s', async ([written, read, verdict]) => {
    expect(await verdictOf(casRegister, done(0, 'write', written), done(0, 'read', read))).toBe(verdict);
  });

  test('every key starts with the initial value', async () => {
    const history = inTurn(done(0, 'read', 0, { key: 'a' }), done(0, 'cas', [0, 1], { key: 'b' }));
    expect((await check(history, casRegister, { initial: 0 })).verdict).toBe('pass');
    expect((await check(history, casRegister)).violations.map(({ key }) => key)).toEqual(['a', 'b']);
  });

  test('kv takes null for the empty string', async () => {
    expect(await verdictOf(kv, done(0, 'get', null), done(0, 'append', 'a'), done(0, 'get', 'a'))).toBe('pass');
  });
});

describe("Jepsen's [key value] pairs", () => {
  const read = (key, value) =>
    done(0, 'read', [key, value]).with(0, { process: 0, type: 'invoke', f: 'read', value: [key, null] });
  const writes = [done(0, 'write', [1, 5]), done(0, 'write', [2, 6])];

  test('split a history into keys', async () => {
    expect(await verdictOf(casRegister, ...writes, done(0, 'cas', [1, [5, 7]]), read(1, 7), read(2, 6))).toBe('pass');
    const { violations, understood } = await check(inTurn(...writes, read(2, 5)), casRegister);
    expect(violations).toMatchObject([{ key: 2 }]);
    expect(understood().operations[2]).toMatchObject({ key: 2, input: null, output: 5 });
  });

  test('are not confused with a plain CAS, or with a register that holds pairs', async () => {
    expect(await verdictOf(casRegister, done(0, 'cas', [null, 1]), done(0, 'cas', [2, 3]))).toBe('violation');
    expect(await verdictOf(casRegister, done(0, 'read', null), ...writes, done(0, 'read', [1, 5]))).toBe('violation');
    expect(await verdictOf(casRegister, ...writes, done(0, 'read', [2, 6]))).toBe('pass');
  });

  test('are refused where the verdict hangs on the guess, or only some operations have them', async () => {
    await expect(verdictOf(casRegister, ...writes, done(0, 'read', [1, 5]))).rejects.toThrow(/give each event a "key"/);
    await expect(verdictOf(casRegister, read(1, null), done(0, 'write', 5))).rejects.toMatchObject({ line: 3 });
  });
});

test.for([
  [casRegister, done(0, 'acquire', { owner: 'a' }), /try --model ownership/],
  [casRegister, done(0, 'get', 'a'), /try --model kv/],
  [casRegister, done(0, 'cas', 3), /\[expected, next\]/],
  [casRegister, done(0, 'cas', [1, 2], { output: false }), /record a refusal as fail/],
  [casRegister, done(0, 'write', null, { output: 3 }), /a delete/],
  [mutex, done(0, 'acquire', { owner: 'a', ttlMs: 5 }), /try --model ownership/],
  [kv, done(0, 'append', 3), /must be a string/],
  [multiRegister, done(0, 'txn', [['append', 'x', 1]]), /but not "append"/],
  [multiRegister, done(0, 'txn', 'x'), /list of/],
  [multiRegister, done(0, 'txn', [['read', 'x', null]], { output: null }), /reads filled in/],
  [multiRegister, done(0, 'txn', [['read', 'x', null]], { output: [] }), /reads filled in/],
])('an operation that the model cannot take is refused with its line (%#)', async ([judge, operation, message]) => {
  await expect(verdictOf(judge, operation)).rejects.toMatchObject({ line: 1, message: expect.stringMatching(message) });
});

describe('limits', () => {
  test('out of time, the verdict is inconclusive and says what was hard', async () => {
    const { verdict, reasons } = await check(inTurn(tangle('hard')), kv, { timeLimitMs: 100 });
    expect(verdict).toBe('inconclusive');
    expect(reasons[0]).toMatch(
      /time limit of 0.1 s on the key "hard", which has 25 operations, up to 24 of them at once/,
    );
  });

  test('so it is out of memory', async () => {
    const { reasons } = await check(inTurn(tangle('hard')), kv, { memoryLimitMb: 1 });
    expect(reasons[0]).toMatch(/memory limit of 1 MB on the key "hard"/);
  });

  test('a hard key does not hide the violation of a longer one', async () => {
    const puts = Array.from({ length: 50 }, (_, nth) => done(0, 'put', `${nth}`, { key: 'bad' }));
    const { violations, findings } = await check(
      inTurn(tangle('hard'), ...puts, done(0, 'get', '3', { key: 'bad' })),
      kv,
    );
    expect(violations).toMatchObject([{ key: 'bad' }]);
    expect(findings).toMatchObject([{ kind: 'undecided-key', key: 'hard' }]);
  });
});

describe('the order of a pass', () => {
  const [[readCall, readEnd], write] = [done(1, 'read', 2), done(0, 'write', 2)];
  const history = inTurn(
    done(0, 'write', 1),
    readCall,
    write,
    readEnd,
    done(0, 'write', 3, { type: 'fail' }),
    done(0, 'write', 4),
  );

  test('lists the calls as they took effect', async () => {
    expect((await check(history, casRegister)).order()).toEqual(new Map([[null, [0, 3, 2, 8]]]));
  });

  test.for([
    [[0, 1, 2, 4], /refuses operation 2/],
    [[2, 1, 0, 4], /after a later one/],
    [[0, 2, 1], /never happens/],
    [[0, 2, 1, 1, 4], /twice/],
    [[0, 2, 1, 3, 4], /failed, yet happens/],
  ])('cannot be %j', ([order, flaw]) => {
    expect(flawIn(order, history.operations, registers.casRegister.model())).toMatch(flaw);
  });
});
