export const hostile = `</script><img src=x onerror="alert(1)"><!-- ]]> &amp; \x1b[2J\x00\r\u202e`;

export const twoOwners = {
  guarantee: 'exclusive-grants',
  key: 'orders#3',
  anomaly: 'two-owners',
  headline: 'two owners held "orders#3" for 1.6 s',
  explanation: 'b acquired it while the lease of a could not have ended.',
  operations: [0, 3],
  faultsBefore: ['partition'],
  story: [
    { time: 4.112e9, who: 'a', text: 'acquired it, for 3 s', operation: 0 },
    { time: 5.507e9, who: 'b', text: 'acquired it', operation: 3 },
    { time: 7.08e9, who: 'a', text: 'earliest moment at which its lease could end' },
  ],
};

/** A finished run that passed under one partition, but for the fields given. */
export function savedRun(fields = {}) {
  const record = {
    format: 2,
    startedAt: '2026-01-02T03:04:05.000Z',
    backend: 'redis',
    server: 'Redis 7.0.15',
    host: 'namespaces',
    workload: 'ownership',
    model: 'ownership',
    seed: 7,
    nodes: 3,
    clients: 5,
    durationSeconds: 10,
    settings: {},
    nemesis: { used: ['partition'], requested: [], onServers: ['partition'] },
    command: ['run', '--backend', 'redis', '--seed', '7'],
    verdict: 'pass',
    guarantees: [{ name: 'exclusive-grants', status: 'held' }],
    violations: [],
    findings: [],
    errors: [],
    reasons: [],
    checkMs: 1,
    operations: { ok: 1200, fail: 30, info: 4 },
    faults: 1,
    landed: { partition: 1 },
    elapsedSeconds: 11,
    interrupted: false,
    ...fields,
  };
  return { record, dir: 'fencepost-runs/1' };
}

export const broken = (violations, fields = {}) =>
  savedRun({
    verdict: 'violation',
    guarantees: [...new Set(violations.map(({ guarantee }) => guarantee))].map((name) => ({ name, status: 'broken' })),
    violations,
    ...fields,
  });

/** A run with hostile text wherever a user or a server can put text. */
export const hostileRun = () =>
  broken(
    [
      {
        ...twoOwners,
        key: hostile,
        headline: hostile,
        explanation: hostile,
        story: [{ time: 1e9, who: hostile, text: hostile, operation: 0 }],
      },
    ],
    {
      server: hostile,
      backend: hostile,
      settings: { [hostile]: hostile },
      command: ['run', hostile],
      findings: [{ kind: hostile, key: hostile, explanation: hostile, operations: [0] }],
    },
  );
