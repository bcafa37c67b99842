import { testProtocol } from '../testing/protocol-tests.ts';
import { viewBarrier } from './protocol.ts';

testProtocol(viewBarrier);
