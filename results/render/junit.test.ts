import { expect, test } from 'vitest';
import { junitXml } from './junit.ts';
import { broken, hostileRun, savedRun, twoOwners } from '../testing/saved-runs.ts';

test('each guarantee is a test case that says what became of it', () => {
  const guarantees = [
    { name: 'exclusive-grants', status: 'broken' },
    { name: 'rising-tokens', status: 'unsupported' },
    { name: 'fenced-effects', status: 'held' },
    { name: 'recovers', status: 'inconclusive', reason: 'out of time' },
  ];
  const xml = junitXml([broken([twoOwners], { guarantees })]);
  expect(xml).toContain('<testsuites tests="4" failures="1" errors="1" skipped="1">');
  expect(xml).toContain('<failure message="two owners held &quot;orders#3&quot; for 1.6 s"');
  expect(xml).toContain('<error message="inconclusive: out of time"');
  expect(xml).toContain('Again: fencepost run --backend redis --seed 7');
});

test('an inconclusive run is never all green', () => {
  expect(junitXml([savedRun({ verdict: 'inconclusive', errors: ['kill never landed'] })])).toContain('errors="1"');
  const guarantees = [{ name: 'recovers', status: 'untested' }];
  expect(junitXml([savedRun({ verdict: 'inconclusive', errors: ['kill never landed'], guarantees })])).toContain(
    'errors="1"',
  );
});

test('hostile text ends no section and opens no element', () => {
  const outside = junitXml([hostileRun()]).replace(/<!\[CDATA\[[^]*?\]\]>/, '');
  expect(outside).not.toMatch(/<img|<\/script|<!--|Again/);
  expect(outside).toContain('&lt;/script');
});
