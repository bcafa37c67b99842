import { randomBytes } from 'node:crypto';
import type { Testbed } from '../cluster/testbed.ts';

/** What the keys of one run start with, so that it shares none with another. */
export interface KeyPrefix {
  store: string;
  /**
   * An elector's keys go to libraries that are particular about names. With this prefix a key is a valid Kubernetes
   * name, a Consul key and one step of a ZooKeeper path, unless the testbed asks for a prefix of its own.
   */
  elector: string;
  /** Takes both out of a message. */
  scrub(message: string): string;
}

export function newKeyPrefix({ prefix, runId: id = randomBytes(6).toString('hex') }: Testbed): KeyPrefix {
  const [store, elector] = [`${prefix ?? 'fencepost/'}${id}/`, `${prefix ?? 'fencepost-'}${id}-`];
  return { store, elector, scrub: (message) => message.replaceAll(store, '').replaceAll(elector, '') };
}
