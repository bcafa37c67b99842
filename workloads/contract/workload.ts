import fc from 'fast-check';
import { z } from 'zod';
import type { Store } from '../../adapters/contract.ts';
import { contract as judge } from '../../checker/guarantees/contract/judge.ts';
import { keyPrefix, type Rule } from '../../checker/guarantees/contract/rules.ts';
import { RuleCalls, Unanswered } from './rule-calls.ts';
import { ruleTests, type RuleClients, type RuleTest } from './rule-tests.ts';
import type { WorkloadContext, Workload } from '../workload.ts';

/** An error may be a passing one, so a test that meets one starts again, on fresh keys. */
const attempts = 3;
/** A store that hangs would take minutes to fail every test. The run stops once errors have cost this long. */
const errorBudgetMs = 15_000;
/** How long a run may wait in all for stale reads to catch up. */
const waitBudgetMs = 12_000;

const rules = Object.keys(ruleTests) as Rule[];

function unsupported(store: Store): Rule[] {
  return rules.filter((rule) => !store.get || ruleTests[rule].needs.some((method) => !store[method]));
}

async function completes(test: RuleTest, calls: RuleCalls, clients: RuleClients): Promise<boolean> {
  try {
    await test.run(calls, clients);
    return true;
  } catch (error) {
    if (error instanceof Unanswered) return false;
    throw error;
  }
}

async function run(order: number[], context: WorkloadContext): Promise<void> {
  const { clients, clock, stopNow } = context;
  const lacking = unsupported(clients[0].store);
  const waitBudget = { ms: waitBudgetMs };
  let [turn, lostMs] = [0, 0];
  for (const rule of rules.filter((name) => !lacking.includes(name))) {
    const test = ruleTests[rule];
    for (let repeat = 0, attempt = 0; repeat < (test.repeats ?? 1) && attempt < attempts; turn++) {
      if (stopNow.aborted || lostMs > errorBudgetMs) return;
      const all = order.map((_, place) => clients[order[(turn + place) % order.length]]);
      const calls = new RuleCalls(context, keyPrefix(rule, repeat, attempt), waitBudget);
      const began = clock.now();
      if (await completes(test, calls, { a: all[0], b: all[1] ?? all[0], all })) {
        [repeat, attempt] = [repeat + 1, 0];
      } else {
        attempt++;
        lostMs += clock.now() - began;
        await clock.sleep(100 * attempt, stopNow);
      }
    }
  }
}

/**
 * Tries each rule of a `MetaStore` once through, without faults. The plan is the order in which clients take turns.
 * It records `read`, `write`, `cas`, `create`, `delete` and `scan`, on keys that name the rule being tested.
 */
export const contract: Workload<object, number[]> = {
  name: 'contract',
  judge,
  options: z.object({}),
  faults: false,
  unsupported,
  plan: (clients) => fc.shuffledSubarray([...Array(clients).keys()], { minLength: clients }),
  run,
};
