// Measures how many operations a second the JSON Lines protocol carries, with an adapter that does nothing but answer.
// Each client is a process with one call open at a time, and every call is checked and timed as in a run.
//
//   node bench/stdio.mjs [CLIENTS…]
import { createInterface } from 'node:readline';

const [warmUpMs, lapMs, laps] = [1000, 2000, 5];

function serve() {
  createInterface(process.stdin).on('line', (line) => {
    const { id, method, args } = JSON.parse(line);
    const result = method === 'start' ? { methods: ['get'] } : args[0];
    process.stdout.write(`${JSON.stringify({ fencepost: 1, id, result })}\n`);
  });
}

async function rate(stores, ms) {
  const began = performance.now();
  let operations = 0;
  async function work(store) {
    while (performance.now() - began < ms) {
      const key = `fencepost/0123456789ab/k${operations++}`;
      if ((await store.get(key)) !== key) throw new Error('a reply went to the wrong call');
    }
  }
  await Promise.all(stores.map(work));
  return Math.round((1000 * operations) / (performance.now() - began));
}

async function measure(clients) {
  const { asCommand } = await import('../dist/clients/command.js');
  const { Supervised } = await import('../dist/clients/supervised.js');
  const launcher = asCommand(`"${process.execPath}" "${process.argv[1]}" serve`);
  const [context, limits] = [
    { endpoints: [], routes: {}, options: {} },
    { startupMs: 30_000, hangMs: 10_000 },
  ];
  const adapters = Array.from({ length: clients }, () => new Supervised(launcher, context, limits, console.error));
  const stores = await Promise.all(adapters.map((adapter) => adapter.start(new AbortController().signal)));
  await rate(stores, warmUpMs);
  const rates = [];
  while (rates.length < laps) rates.push(await rate(stores, lapMs));
  await Promise.all(adapters.map((adapter) => adapter.close()));
  rates.sort((a, b) => a - b);
  return { clients, 'operations/s, median': rates[laps >> 1], slowest: rates[0], fastest: rates.at(-1) };
}

if (process.argv[2] === 'serve') {
  serve();
} else {
  const rows = [];
  for (const clients of process.argv.length > 2 ? process.argv.slice(2) : [1, 9]) rows.push(await measure(+clients));
  console.table(rows);
}
