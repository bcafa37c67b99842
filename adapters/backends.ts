import type { Backend } from './backend.ts';
import { etcd } from './etcd/backend.ts';
import { nacos } from './nacos/backend.ts';
import { redis } from './redis/backend.ts';

/** The real stores. `memory` stands apart, since it has no servers to start. */
export const backends: readonly Backend[] = [etcd, redis, nacos];
