import { testProtocol } from '../testing/protocol-tests.ts';
import { viewBarrier } from './protocol.ts';

testProtocol(viewBarrier, {
  'no-sync-token': 'one-view-at-a-time',
  'skip-backlog': 'sees-prior-writes',
  'stale-callback': 'no-stale-callback',
  'any-token': 'one-view-at-a-time',
});
