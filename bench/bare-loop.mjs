// The cas workload's requests with no proxy, no history and no watchdog. Run inside a run's network namespace by
// runner.mjs; prints the operations a second that got an answer.
import fc from 'fast-check';
import { etcd } from '../dist/adapters/etcd/backend.js';
import { realClock } from '../dist/runner/clock.js';
import { defaults } from '../dist/runner/defaults.js';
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

const clients = await Promise.all(
  plan.map(async (_, id) => {
    const endpoints = [{ host: `10.77.0.${1 + (id % 3)}`, port: 2379 }];
    const store = await etcd.connect({ ...timing, endpoints, route: (address) => address }, etcd.options.parse({}));
    return { id, store, call };
  }),
);

async function rate(seconds) {
  const [clock, before] = [realClock(), answered];
  const signals = { healed: AbortSignal.timeout(1000 * seconds), hurried: new AbortController().signal };
  await cas.run(plan, { clients, clock, timing, recoveryMs: timing.failoverMs, ...signals }, options);
  return (answered - before) / (clock.now() / 1000);
}

await rate(Number(process.argv[2]));
console.log(String(await rate(Number(process.argv[2]))));
for (const { store } of clients) await store.close();
