// Outlives the runner, whose end closes our standard input, and removes what it left on the engine.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { findEngine } from './engine.ts';
import { removeRun } from './leftovers.ts';

await once(process.stdin.resume(), 'end');
const docker = (await findEngine()).container.dockerode;
await removeRun(docker, process.argv[2]);
// The engine finishes a request that the runner made in its last moment.
await sleep(2000);
await removeRun(docker, process.argv[2]);
