// This file imports nothing, so that `--help` can show these at no cost.

/** What a run uses where the user is silent. */
export const defaults = { backend: 'memory', host: 'auto', clients: 9, durationSeconds: 15, out: 'fencepost-runs' };

export const limits = {
  clients: 200,
  nodes: 9,
  seconds: 3600,
  /** Of one run, by the workload's estimate. Judging and reporting that many stays within 2 GB. */
  operations: 2_500_000,
  runs: 100_000,
  /** Episodes are split by fault and phase, and there are no more of those. */
  shardsOfEpisodes: 40,
  seed: 2 ** 32 - 1,
  /** The most seeds that `--write-expect` tries by itself. */
  draftingSeeds: 100,
  /** A command stops once this many of its runs were inconclusive, since each one is kept. */
  inconclusiveRuns: 500,
};

/** Short enough to type. */
export const randomSeed = (): number => Math.floor(Math.random() * 1_000_000);
