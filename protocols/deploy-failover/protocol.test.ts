import { testProtocol } from '../testing/protocol-tests.ts';
import { deployFailover } from './protocol.ts';

testProtocol(deployFailover);
