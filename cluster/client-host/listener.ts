// Runs for a moment in a client's network. A socket stays in the network that it was made in, so this opens the ones
// that the client will dial, and hands them to the runner: a name server first, and then one for each address given.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import type { Address } from '../../adapters/backend.ts';

const addresses = JSON.parse(process.argv[2]) as Address[];
const sockets = [createSocket('udp4').bind(53), ...addresses.map((address) => createServer().listen(address))];
await Promise.all(sockets.map((socket) => once(socket, 'listening')));
for (const [at, socket] of sockets.entries()) process.send!(at, socket);
process.on('disconnect', () => process.exit());
