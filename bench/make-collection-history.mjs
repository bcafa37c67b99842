// Histories of a real queue, stack, set or counter, with unique values.
import { randomSource } from './make-history.mjs';

/** Where in its call an operation takes effect. Threads that are preempted after their work give `early`. */
const effects = { early: () => 1e-6, late: () => 1 - 1e-6, anywhere: (random) => random() };

function addOrRemove(add, remove, take) {
  const items = [];
  return (nth, random) => {
    if (random() >= 0.5) return { f: remove, input: null, output: take(items, random) ?? null };
    items.push(nth);
    return { f: add, input: nth, output: nth };
  };
}

/** Each makes an object, as a function that performs the nth operation on it. */
const objects = {
  queue: () => addOrRemove('enqueue', 'dequeue', (items) => items.shift()),
  'unordered-queue': () =>
    addOrRemove('enqueue', 'dequeue', (items, random) => items.splice(Math.floor(random() * items.length), 1)[0]),
  stack: () => addOrRemove('push', 'pop', (items) => items.pop()),
  set() {
    const [added, present] = [[], new Set()];
    return (nth, random) => {
      const [choice, old] = [random(), added.at(-1 - Math.floor(random() * 20))];
      if (choice < 0.3 && old !== undefined) return { f: 'contains', input: old, output: present.has(old) };
      if (choice < 0.6 && old !== undefined) return { f: 'remove', input: old, output: present.delete(old) };
      added.push(nth);
      present.add(nth);
      return { f: 'add', input: nth, output: true };
    };
  },
  counter() {
    let count = 0;
    return (_, random) => {
      if (random() < 0.5) return { f: 'read', input: null, output: count };
      count++;
      return { f: 'add', input: 1, output: 1 };
    };
  },
};

/** Exchanges two different answers near the end, far enough apart that neither could have been the other. */
function swapAnswers(operations) {
  const answers = operations.filter(
    ({ f, output, lost }) => !lost && output !== null && /^(dequeue|pop|read|contains)$/.test(f),
  );
  const at = Math.floor(answers.length * 0.7);
  const second = answers.slice(at + 500).find(({ output }) => output === true || typeof output === 'number');
  const first = answers.slice(at).find(({ output }) => output !== second.output);
  [first.output, second.output] = [second.output, first.output];
}

/** `unknown` is the share of the calls whose answers are lost. `swap` plants a violation. */
export function makeCollectionHistory(
  model,
  { ops, clients = 8, effect = 'anywhere', unknown = 0, swap = false },
  seed,
) {
  const random = randomSource(seed);
  const slots = Array.from({ length: clients }, (_, process) => ({ process, freeAt: random() }));
  const calls = Array.from({ length: ops }, () => {
    const slot = slots.reduce((a, b) => (b.freeAt < a.freeAt ? b : a));
    const [{ process, freeAt: call }, length, lost] = [slot, 0.1 + random() ** 4 * 10, random() < unknown];
    slot.freeAt = call + length + random();
    if (lost) slot.process += clients;
    return { process, call, at: call + length * effects[effect](random), end: call + length, lost };
  });
  const perform = objects[model]();
  const operations = calls.sort((a, b) => a.at - b.at).map((call, nth) => ({ ...call, ...perform(nth, random) }));
  if (swap) swapAnswers(operations);
  return operations
    .flatMap(({ process, f, input, output, call, end, lost }) => [
      { time: call, process, type: 'invoke', f, value: input },
      { time: end, process, type: lost ? 'info' : 'ok', f, value: lost ? input : output },
    ])
    .sort((a, b) => a.time - b.time)
    .map((event) => ({ ...event, time: Math.round(event.time * 1e6) }));
}
