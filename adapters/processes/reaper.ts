// Outlives the process that started it, however that ends, and then kills the trees that were left. Each line of its
// input lists those that are alive.
import { createInterface } from 'node:readline';
import { killAll, type TreeIdentity } from './members.ts';

let last = '[]';
for await (const line of createInterface(process.stdin)) last = line;
await Promise.allSettled((JSON.parse(last) as TreeIdentity[]).map(killAll));
