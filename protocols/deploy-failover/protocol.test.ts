import { testProtocol } from '../testing/protocol-tests.ts';
import { deployFailover } from './protocol.ts';

testProtocol(deployFailover, {
  'redeploy-throws': 'at-most-one-restore',
  'redeploy-duplicates': 'runs-once',
});
