import { expect, test } from 'vitest';
import { compareWithOwnAdapter } from './conformance.ts';

const cells = [{ fault: 'none' }, { fault: 'partition', anomalies: ['stale-read'] }, { fault: 'pause' }];
const store = { backend: 'redis', server: 'Redis 7', nodes: 3, settings: {} };
const rows = [
  { workload: 'cas', guarantee: 'linearizable', cells },
  { workload: 'cas bug=other', guarantee: 'linearizable', cells: [{ fault: 'none', anomalies: ['two-cas-winners'] }] },
];
const tables = [{ ...store, ownAdapter: true, rows }];
const violation = { guarantee: 'linearizable', anomaly: 'stale-read' };
const record = { ...store, workload: 'cas', landed: { partition: 1 }, violations: [violation] };

test.each([
  ['the same anomaly under the same fault', {}, true],
  ['another version of the store', { server: 'Redis 8' }, true],
  ['another anomaly', { violations: [{ ...violation, anomaly: 'two-cas-winners' }] }, false],
  ['another fault', { landed: { pause: 1 } }, false],
  ['a bug that was never tried', { bug: 'read-then-write' }, undefined],
  ['a cluster that was never tried', { nodes: 1 }, undefined],
])('our own adapter, and %s', (_, change, shows) => {
  expect(compareWithOwnAdapter({ ...record, ...change }, tables).violations[0].ownAdapterShowsIt).toBe(shows);
});
