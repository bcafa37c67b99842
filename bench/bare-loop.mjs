// The cas workload's requests with no history and no watchdog. As a program, which runner.mjs starts inside a run's
// network namespace, it has no proxy either, and prints the operations a second that got an answer.
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { etcd } from '../dist/adapters/etcd/backend.js';
import { realClock } from '../dist/cluster/clock.js';
import { defaults } from '../dist/runner/spec/defaults.js';
import { cas } from '../dist/workloads/cas.js';

const options = cas.options.parse({ think: '0' });
const [plan] = fc.sample(cas.plan(defaults.clients, options), { seed: 1, numRuns: 1, unbiased: true });
const timing = etcd.timing();
let answered = 0;

async function call(_, perform) {
  try {
    const completion = await perform();
    answered++;
    return completion;
  } catch {
    return { type: 'info' };
  }
}

/** Operations a second, with the `{ store, close }` that `connect` answers for each client. */
export async function bareRate(connect, seconds) {
  const clients = await Promise.all(plan.map(async (_, id) => ({ id, ...(await connect(id)), call })));
  const [clock, before] = [realClock(), answered];
  const signals = { healed: AbortSignal.timeout(1000 * seconds), stopNow: new AbortController().signal };
  await cas.run(plan, { clients, clock, timing, recoveryMs: timing.failoverMs, ...signals }, options);
  const rate = (answered - before) / (clock.now() / 1000);
  for (const client of clients) await client.close();
  return rate;
}

async function directly(id) {
  const endpoints = [{ host: `10.77.0.${1 + (id % 3)}`, port: 2379 }];
  const store = await etcd.connect({ ...timing, endpoints, route: (address) => address }, etcd.options.parse({}));
  return { store, close: () => store.close() };
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  await bareRate(directly, Number(process.argv[2]));
  console.log(String(await bareRate(directly, Number(process.argv[2]))));
}
