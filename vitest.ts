import { beforeAll, describe, test } from 'vitest';
import { testOutcome } from './results/render/test-outcome.ts';
import type { Batch } from './results/store/run-record.ts';
import { runQuietly } from './runner/run-quietly.ts';
import type { RunOptions } from './runner/spec/request.ts';
import { workloadsOf } from './runner/spec/resolve/resolve.ts';

/**
 * Registers a test for each guarantee of the suite, or of the workload that `options` or its scenario names. The runs
 * are made once, before the first of them. A test fails on a new violation or a run that proved nothing, and is skipped
 * where its guarantee is not supported, was never exercised, or is broken and accepted.
 */
export function testGuarantees(options: RunOptions = {}): void {
  describe('fencepost', async () => {
    let batch: Batch;
    // No timeout: every step of a run has its own.
    beforeAll(async () => void (batch = await runQuietly(options)), 0);

    for (const { name: workload, judge } of await workloadsOf(options)) {
      for (const guarantee of judge.guarantees) {
        test(`${workload}: ${guarantee}`, async (context) => {
          const outcome = await testOutcome(batch, workload, guarantee);
          if (outcome.kind === 'failed') throw new Error(outcome.text);
          if (outcome.kind === 'skipped') context.skip(outcome.text);
        });
      }
    }
  });
}
