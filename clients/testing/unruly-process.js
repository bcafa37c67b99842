// The same as a process. With `--set trace=FOLDER` it adds a character to a file there, named by its id, every 10 ms.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const values = new Map();
const say = (message) => console.log(JSON.stringify({ fencepost: 1, ...message }));
let [act, reads] = [undefined, 0];

const acts = {
  hang() {},
  garbage: () => console.log('OK'),
  crash() {
    console.error('out of file handles');
    process.exit(0);
  },
  truncated: (id) => console.log(`{"fencepost":1,"id":${id},"res`),
  twice: (id) => ['invented', null].forEach((result) => say({ id, result })),
  wrongId: (id) => say({ id: String(id), result: null }),
  wrongType: (id) => say({ id, result: 7 }),
  noResult: (id) => say({ id }),
  both: (id) => say({ id, result: 'x', error: 'y' }),
  endless: () => process.stdout.write('x'.repeat(2 ** 24 + 1)),
};

function start(id, { options }) {
  act = options.act;
  console.log('INFO a logger on standard output\n{"level":"info","id":0,"logger":"fencepost"}');
  console.error('WARN a logger on standard error');
  // This also keeps the process alive when its input ends.
  if (options.trace) setInterval(() => appendFileSync(`${options.trace}/${process.pid}`, '.'), 10);
  if (act === 'hangAtStart') return;
  const methods = act === 'typo' ? ['get', 'try_acquire'] : ['get', 'tryAcquire', 'close'];
  say({ id, result: { methods }, ...(act === 'version' && { fencepost: 2 }) });
}

for await (const line of createInterface(process.stdin)) {
  const { id, method, args } = JSON.parse(line);
  const [key, expected, next] = args;
  const value = values.get(key) ?? null;
  if (method === 'start') start(id, args[0]);
  else if (method === 'get' && ++reads === 10 && act in acts) acts[act](id);
  else if (method === 'get') say({ id, result: value });
  else if (method === 'tryAcquire') say({ id, result: value === expected && Boolean(values.set(key, next)) });
  else if (act !== 'hangInClose') say({ id });
}
