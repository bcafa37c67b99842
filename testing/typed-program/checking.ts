// A user's program that reads and judges histories.
import assert from 'node:assert/strict';
import { createReadStream, writeFileSync } from 'node:fs';
import {
  BadHistory,
  casRegister,
  check,
  checkOperations,
  historyOf,
  illegal,
  kv,
  linearizable,
  multiRegister,
  mutex,
  oneOf,
  ownership,
  parseHistory,
  readHistory,
} from 'fencepost';
import type {
  Call,
  CheckOptions,
  Event,
  FaultMark,
  Finding,
  GuaranteeResult,
  History,
  Judge,
  Judgement,
  Model,
  OneOf,
  Operation,
  Outcome,
  Progress,
  StoryLine,
  TimedOperation,
  Value,
  Verdict,
  Violation,
} from 'fencepost';

const pair = (f: string, input: Value, output: Value, type: Outcome = 'ok'): Event[] => [
  { process: 0, type: 'invoke', f, key: 'k', value: input },
  { process: 0, type, f, key: 'k', value: output },
];

async function verdictOf(judge: Judge, pairs: Event[][], options?: CheckOptions): Promise<Verdict> {
  return (await check(historyOf(pairs.flat()), judge, options)).verdict;
}

// A history built by hand, with only the required fields, is what the readers give.
const write: Operation = {
  call: 0,
  return: 1,
  line: 1,
  process: 0,
  f: 'write',
  key: 'k',
  input: 1,
  output: 1,
  outcome: 'ok',
};
const mark: FaultMark = { index: 2, f: 'start', value: 'anything' };
const read: Operation = {
  ...write,
  call: 3,
  return: 4,
  line: 4,
  process: 'b',
  f: 'read',
  input: null,
  calledAt: 30,
  returnedAt: 40,
};
const byHand: History = { operations: [write, read], marks: [mark], warnings: [] };

const events: Event[] = [
  ...pair('write', 1, 1),
  { process: 'nemesis', type: 'info', f: 'start', value: 'anything' },
  { index: 3, time: 30, process: 'b', type: 'invoke', f: 'read', key: 'k' },
  { index: 4, time: 40, process: 'b', type: 'ok', f: 'read', key: 'k', value: 1 },
];
const text = events.map((event) => `${JSON.stringify(event)}\n`).join('');
writeFileSync('history.jsonl', text);

function assertHas(actual: object, expected: object): void {
  assert.deepEqual({ ...actual, ...expected }, { ...actual });
}

const histories: History[] = [
  byHand,
  historyOf(new Set(events)),
  parseHistory(text),
  parseHistory(JSON.stringify(events)),
  await readHistory('history.jsonl', (operations: number) => assert.ok(operations >= 0)),
  await readHistory(createReadStream('history.jsonl')),
];
for (const history of histories) {
  assert.equal(history.operations.length, 2);
  assertHas(history.operations[0], write);
  assertHas(history.operations[1], { ...read, line: history.operations[1].line });
  assertHas(history.marks[0], mark);
  assert.deepEqual(history.warnings satisfies readonly string[], []);

  const judgement: Judgement = await check(history, casRegister);
  assertHas(judgement, { verdict: 'pass', violations: [], reasons: [] });
  assertHas(judgement.guarantees[0], { name: 'linearizable', status: 'held' });
  assert.deepEqual(judgement.order?.() satisfies Map<Value, number[]> | undefined, new Map([['k', [0, 3]]]));
  assert.ok((judgement.checkMs satisfies number) >= 0);
}

const keysInValues = parseHistory(`
{:process 0 :type :invoke :f :write :value [7 1]}
{:process 0 :type :ok :f :write :value [7 1]}
{:process 0 :type :invoke :f :read :value [7 nil]}
{:process 0 :type :ok :f :read :value [7 1]}`);
const understood: History | undefined = (await check(keysInValues, casRegister)).understood?.();
assert.equal(understood?.operations[0].key, 7);

assert.throws(
  () => parseHistory(`${text}{"process":9,"type":"ok","f":"read"}\n`),
  (error) => error instanceof BadHistory && (error.line satisfies number | undefined) === 6,
);
assert.equal((new BadHistory('no line') satisfies Error).line, undefined);

// The built-in judges.
assert.deepEqual(
  [casRegister, kv, multiRegister, mutex, ownership].map(({ name }: Judge) => name),
  ['cas-register', 'kv', 'multi-register', 'mutex', 'ownership'],
);
assert.ok(ownership.guarantees.includes('exclusive-grants'));
const values: Value[] = [null, true, 1.5, 2n ** 70n, 'text', [1, [2]] as const, { field: { inner: null } }];
for (const value of values) {
  assert.equal(await verdictOf(casRegister, [pair('write', value, value), pair('read', null, value)]), 'pass');
}
assert.equal(await verdictOf(casRegister, [pair('write', 1, 1, 'info'), pair('read', null, 1)]), 'pass');
assert.equal(await verdictOf(casRegister, [pair('write', 1, 1, 'fail'), pair('read', null, 1)]), 'violation');
assert.equal(await verdictOf(casRegister, []), 'inconclusive');
const appends = [pair('put', 'a', 'a'), pair('append', 'b', 'b')];
assert.equal(await verdictOf(kv, [...appends, pair('get', null, 'ab')]), 'pass');
assert.equal(await verdictOf(kv, [...appends, pair('get', null, 'b')]), 'violation');
const acquire = pair('acquire', null, null);
assert.equal(await verdictOf(mutex, [acquire, pair('release', null, null), acquire]), 'pass');
assert.equal(await verdictOf(mutex, [acquire, acquire]), 'violation');
const writesX = pair('txn', [['write', 'x', 1]], [['write', 'x', 1]]);
const readsX = (value: number) => pair('txn', [['read', 'x', null]], [['read', 'x', value]]);
assert.equal(await verdictOf(multiRegister, [writesX, readsX(1)]), 'pass');
assert.equal(await verdictOf(multiRegister, [writesX, readsX(2)]), 'violation');

const options: CheckOptions = {
  initial: 5,
  timeLimitMs: 10_000,
  memoryLimitMb: 1024,
  onProgress: ({ key, keys, decided }: Progress) => assert.ok(decided <= keys && (key satisfies Value) === 'k'),
};
assert.equal(await verdictOf(casRegister, [pair('read', null, 5)], options), 'pass');
assert.equal(await verdictOf(casRegister, [pair('read', null, 5)]), 'violation');

const stale = historyOf([...pair('write', 1, 1), ...pair('write', 2, 2), ...pair('read', null, 1)]);
const [staleRead] = (await check(stale, casRegister)).violations;
assertHas(staleRead, { guarantee: 'linearizable', key: 'k', anomaly: 'stale-read', operations: [0, 2, 4] });
assert.equal(staleRead.story.find(({ impossible }) => impossible)?.operation, 4);

// A judge of the user's own, which builds its result by hand.
const noNegatives: Judge = {
  name: 'no-negatives',
  guarantees: ['never-negative'] as const,
  judge({ operations }: History, { initial }: CheckOptions) {
    const violations: Violation[] = [];
    for (const { f, key, input, call, calledAt, process, line } of operations) {
      if (f !== 'write' && f !== 'read') throw new BadHistory(`unknown operation ${f}`, line);
      if (typeof input !== 'number' || input >= 0) continue;
      const story: StoryLine[] = [
        { who: 'the store', text: 'started' },
        { time: calledAt, who: String(process), text: `wrote ${input}`, operation: call, impossible: true },
      ];
      violations.push({
        guarantee: 'never-negative',
        key,
        anomaly: 'negative',
        headline: 'a value was negative',
        explanation: 'Somebody wrote it.',
        operations: [call],
        story,
      });
    }
    const result: GuaranteeResult = { name: 'never-negative', status: violations.length > 0 ? 'broken' : 'held' };
    const finding: Finding = { kind: 'start', key: initial ?? null, explanation: 'It began so.', operations: [] };
    return { guarantees: [result], violations, findings: [finding] };
  },
};
const own = await check(byHand, noNegatives, options);
assert.equal(own.verdict, 'pass');
assertHas(own.findings[0], { kind: 'start', key: 5 });
const negative = await check(historyOf([...pair('write', -1, -1), ...pair('read', null, -1)]), noNegatives);
assert.equal(negative.verdict, 'violation');
assertHas(negative.violations[0], { anomaly: 'negative', headline: 'a value was negative', operations: [0] });
await assert.rejects(verdictOf(noNegatives, [acquire]), BadHistory);

// One that is asynchronous, fills in the optional fields, and calls a built-in judge.
const undecided: Judge = {
  name: 'undecided',
  guarantees: ['linearizable', 'hard'],
  async judge(history, given) {
    const { guarantees, violations, findings, order } = await casRegister.judge(history, given);
    const hard: GuaranteeResult = { name: 'hard', status: 'inconclusive', reason: 'too hard' };
    return { guarantees: [...guarantees, hard], violations, findings, order, explainMs: 0, understood: () => history };
  },
};
assert.equal((await check(byHand, undecided)).verdict, 'inconclusive');

// A model of the user's own, with every member.
const queue: Model<readonly string[], string | null, string | null> = {
  initial: [],
  step(items, { f, input, output, outcome }) {
    if (f === 'enqueue') return [...items, String(input)];
    if (f === 'peek') return outcome === 'info' || output === (items[0] ?? null) ? items : illegal;
    if (outcome === 'fail') return items.length === 0 ? items : illegal;
    return outcome === 'info' || output === items[0] ? items.slice(1) : illegal;
  },
  partition: ({ key }) => key,
  fingerprint: (items) => items.join(),
  readOnly: ({ f }) => f === 'peek',
  sawState: ({ error }) => error === 'empty',
  describe: ({ f, process, output }: Call<string | null, string | null>) => `${process} did ${f}: ${output}`,
  describeState: (items) => `[${items.join()}]`,
};
type QueueOperation = TimedOperation<string | null, string | null>;
const enqueued: QueueOperation[] = [
  { f: 'enqueue', input: 'a', call: 0, return: 10 },
  { f: 'enqueue', input: 'b', call: 5n, process: 'never answered' },
];
async function verdictAfter(last: Partial<QueueOperation>): Promise<Verdict> {
  const operations = [...enqueued, { f: 'dequeue', input: null, call: 20, return: 30n, ...last }];
  const { verdict } = await checkOperations(operations, queue, { timeLimitMs: 10_000 });
  assert.equal((await checkOperations(operations, linearizable(queue))).verdict, verdict);
  return verdict;
}
assert.equal(await verdictAfter({ output: 'b' }), 'pass');
assert.equal(await verdictAfter({ output: 'c' }), 'violation');
assert.equal(await verdictAfter({ output: 'a', key: 'another queue' }), 'violation');
assert.equal(await verdictAfter({ outcome: 'fail', error: 'empty' }), 'violation');
assert.equal(linearizable(queue, 'queue').name, 'queue');

const eitherSide: OneOf<string> = oneOf('heads', 'tails');
const coin: Model<string> = {
  initial: 'edge',
  step: (side, { f, output }: Call) => (f === 'toss' ? eitherSide : output === side ? side : illegal),
};
const toss = pair('toss', null, null);
assert.equal(await verdictOf(linearizable(coin), [toss, pair('look', null, 'tails')]), 'pass');
assert.equal(await verdictOf(linearizable(coin), [toss, pair('look', null, 'edge')]), 'violation');
assert.equal(illegal, Symbol.for('fencepost.illegal'));

// The model's own unit test builds a call by hand.
const look: Call = { f: 'look', key: null, process: 0, input: null, outcome: 'ok', output: 'heads' };
assert.equal(coin.step('tails', look), illegal);
