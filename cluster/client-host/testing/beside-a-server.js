// Makes runs on a machine whose network has somebody's server at the address that the sentinels announce. It prints how
// each ended, and how many connections that server got. Run it only in a network namespace that has the address.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { run } from 'fencepost';
import { createJiti } from 'jiti';

let visits = 0;
const server = createServer((socket) => (visits++, socket.destroy())).listen(6379, '10.77.0.1');
await once(server.unref(), 'listening');

const path = fileURLToPath(new URL('stock-sentinel.ts', import.meta.url));
const adapter = process.argv[2] === 'function' ? await createJiti(path).import(path, { default: true }) : path;
const cell = { backend: 'redis', host: 'namespaces', nodes: 3, workload: 'cas', nemesis: [], clients: 2, duration: 1 };
const outcome = await run({ ...cell, adapter, seed: 1 }).then(
  ({ gate }) => gate,
  ({ message }) => message,
);
console.log(JSON.stringify({ outcome, visits }));
