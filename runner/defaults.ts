/** What a run uses where the user is silent. This file imports nothing, so that `--help` can show them at no cost. */
export const defaults = { backend: 'memory', host: 'auto', clients: 9, durationSeconds: 15, out: 'fencepost-runs' };
