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
      const key = `k${operations++}`;
      if (!(await store.get(key)).endsWith(`/${key}`)) throw new Error('a reply went to the wrong call');
    }
  }
  await Promise.all(stores.map(work));
  return Math.round((1000 * operations) / (performance.now() - began));
}

async function measure(clients) {
  const { connectClients } = await import('../dist/runner/run/connections.js');
  const { load } = await import('../dist/runner/spec/load.js');
  const { resolve } = await import('../dist/runner/spec/resolve/resolve.js');
  const adapterCommand = `"${process.execPath}" "${process.argv[1]}" serve`;
  const { spec, drivers, open } = await load(await resolve({ adapterCommand, workload: 'cas' }));
  const context = { log: console.error, progress() {}, note() {}, interrupted: new AbortController().signal };
  const run = { workload: {}, setup: { clients, seed: 1, nemesis: { used: [] } }, timing: spec.store.timing };
  const connections = await connectClients(await open(context, 1), run, { drivers, context });
  const { stores } = connections;
  await rate(stores, warmUpMs);
  const rates = [];
  while (rates.length < laps) rates.push(await rate(stores, lapMs));
  await connections.close();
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
