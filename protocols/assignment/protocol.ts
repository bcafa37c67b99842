// EventMesh's partitions among instances. Each instance writes a heartbeat, and those whose heartbeat is younger than
// the TTL share the partitions by index. A partition's record holds `<token>|<owner>`, and changes by CAS.
import fc from 'fast-check';
import { z } from 'zod';
import { compareTokens, parseToken, spellToken } from '../../checker/guarantees/ownership/grants/token.ts';
import { instancesPrefix, parseRecord, recordsPrefix, rightfulOwner } from './events.ts';
import { assignment as judge } from './judge.ts';
import { cas, read, write } from '../../workloads/operations.ts';
import { Resource } from '../../workloads/resource.ts';
import type { Caller } from '../../workloads/client.ts';
import type { Actor } from '../runtime/actor.ts';
import { protocol, scan, timers, trustedTtls } from '../runtime/protocol.ts';

const options = timers.extend({
  rules: z
    .enum(['corrected', 'as-published'])
    .default('corrected')
    .describe("EventMesh's rules with the least change that holds every guarantee, or taken literally"),
  partitions: z.coerce.number().int().min(1).max(16).default(3).describe('how many partitions each of two topics has'),
});

const bugs = [
  'read-then-write',
  'no-heartbeat',
  'empty-tombstone',
  'boot-order-wins',
  'error-means-absent',
  'colliding-keys',
  'no-release',
] as const;

/** Two names that a careless encoding of keys confuses. */
const topics = ['orders/eu', 'orders.eu'];
const messageKeys = 11;
const subscribers = 3;

interface AssignmentConfig {
  partitions: readonly string[];
  resource: Resource;
  asPublished: boolean;
  bug: (typeof bugs)[number] | undefined;
}

/** Two bugs change how calls reach the store. The history records the calls that the protocol meant to make. */
function recordsOf(actor: Actor, { bug }: AssignmentConfig): Caller {
  const { get, put, tryAcquire } = actor.store as Required<Actor['store']>;
  const stored = (key: string): string => (bug === 'colliding-keys' ? key.replaceAll(/[/#]/g, '.') : key);
  return {
    call: (request, perform) => actor.call(request, perform),
    store: {
      get: (key) => get(stored(key)),
      tryAcquire: (key, expected, next) =>
        bug === 'read-then-write' ? put(key, next).then(() => true) : tryAcquire(stored(key), expected, next),
    },
  };
}

class MeshInstance {
  readonly #actor: Actor;
  readonly #config: AssignmentConfig;
  readonly #records: Caller;
  readonly #bootEpoch: bigint;
  #counter = 0n;
  /** The partitions that it works on, each with its token. */
  readonly #held = new Map<string, string>();
  /** As published, the lease is a flag: the last heartbeat sets this to infinity, or clears it. */
  #leasedUntil = 0;
  #messages = 0;

  constructor(actor: Actor, config: AssignmentConfig, bootEpoch: number) {
    this.#actor = actor;
    this.#config = config;
    this.#records = recordsOf(actor, config);
    this.#bootEpoch = BigInt(bootEpoch);
  }

  async refresh(): Promise<void> {
    const { partitions, asPublished, bug } = this.#config;
    const live = (await this.#heartbeat()) && (await this.#liveInstances());
    if (!live) return;
    const share = partitions.filter((_, index) => rightfulOwner(index, live) === this.#actor.name);
    // A restart, or a claim whose reply was lost, leaves records in its name that it does not know of.
    const others = (asPublished ? [...this.#held.keys()] : partitions).filter((it) => !share.includes(it));
    for (const partition of share) if (!(await this.#claim(partition, live))) return;
    if (bug === 'no-release') return;
    for (const partition of others) if (!(await this.#release(partition))) return;
  }

  async work(): Promise<void> {
    const actor = this.#actor;
    const { partitions, resource } = this.#config;
    const message = this.#messages++ % messageKeys;
    const [target, messageKey] = [partitions[message % partitions.length], `m${message}`];
    if (this.#owns(target)) actor.log('deliver', target, { messageKey, subscriber: `s${message % subscribers}` });
    else actor.log('refuse', target, { messageKey });

    for (const [key, token] of this.#held) {
      if (!this.#owns(key)) return;
      // A pause can begin here, between checking the lease and doing the work.
      await actor.sleep(1);
      await resource.act(actor.direct, { key, owner: actor.name, ttlMs: actor.ttlMs, token });
    }
  }

  async leave(): Promise<void> {
    for (const partition of this.#config.partitions) if (!(await this.#release(partition))) break;
    await write(this.#actor, instancesPrefix + this.#actor.name, null);
  }

  #owns(partition: string): boolean {
    return this.#held.has(partition) && this.#actor.now() < this.#leasedUntil;
  }

  async #heartbeat(): Promise<boolean> {
    const actor = this.#actor;
    const { bug, asPublished } = this.#config;
    if (bug === 'no-heartbeat' && this.#leasedUntil > 0) return true;
    const sentAt = actor.now();
    const { type } = await write(actor, instancesPrefix + actor.name, String(Math.round(sentAt)));
    const renewed = type === 'ok' || bug === 'error-means-absent';
    if (asPublished) this.#leasedUntil = renewed ? Infinity : 0;
    else if (renewed) this.#leasedUntil = sentAt + trustedTtls * actor.ttlMs;
    return renewed;
  }

  async #liveInstances(): Promise<string[] | undefined> {
    const actor = this.#actor;
    const heartbeats = await scan(actor, instancesPrefix);
    if (!heartbeats && this.#config.bug !== 'error-means-absent') return undefined;
    const fresh = [...(heartbeats ?? [])].filter(([, sentAt]) => actor.now() - Number(sentAt) < actor.ttlMs);
    return [...new Set([actor.name, ...fresh.map(([name]) => name)])].sort();
  }

  /** Returns `undefined` if the read failed. */
  async #record(partition: string): Promise<string | null | undefined> {
    const { type, value } = await read(this.#records, recordsPrefix + partition);
    if (type === 'ok') return value as string | null;
    return this.#config.bug === 'error-means-absent' ? null : undefined;
  }

  /** Like `#release`, it returns `false` if the store did not answer, which ends the tick. */
  async #claim(partition: string, live: readonly string[]): Promise<boolean> {
    const { name } = this.#actor;
    const { asPublished, bug } = this.#config;
    const record = await this.#record(partition);
    if (record === undefined) return false;
    const { token: theirs, owner } = parseRecord(record);
    if (owner === name) {
      this.#held.set(partition, theirs);
      return true;
    }
    this.#held.delete(partition);

    const [own, other] = [[this.#bootEpoch, ++this.#counter], parseToken(theirs)];
    const higher = !other || compareTokens(own, other) > 0;
    if (!higher && (live.includes(owner) || bug === 'boot-order-wins')) return true;
    const token = spellToken(higher || asPublished ? own : [other[0], other[1] + 1n]);
    const { type } = await cas(this.#records, recordsPrefix + partition, record, `${token}|${name}`);
    if (type === 'ok') this.#held.set(partition, token);
    return type !== 'info';
  }

  async #release(partition: string): Promise<boolean> {
    const { asPublished, bug } = this.#config;
    this.#held.delete(partition);
    const record = await this.#record(partition);
    if (record === undefined) return false;
    const { token, owner } = parseRecord(record);
    if (owner !== this.#actor.name) return true;
    const tombstone = asPublished || bug === 'empty-tombstone' ? '' : `${token}|`;
    return (await cas(this.#records, recordsPrefix + partition, record, tombstone)).type !== 'info';
  }
}

/** For each instance: where in a heartbeat's period its ticks fall, in hundredths. */
type TickPhases = number[];

export const assignment = protocol({
  judge,
  options,
  bugs,
  methods: ['get', 'put', 'tryAcquire', 'delete', 'getWithPrefix'],
  storeFlaws: { 'empty-tombstone': { store: 'refuses-empty' } },
  remarks: ({ rules }) => [
    rules === 'corrected'
      ? "The corrected rules ran. --set rules=as-published runs EventMesh's own."
      : "EventMesh's rules ran as published.",
  ],
  clients: { count: { usual: 4, least: 1, most: 16 } },
  faults: {
    // A random pause seldom falls between the read of a record and the claim that follows it.
    opening: [{ fault: 'client-pause', when: { type: 'ok', f: 'read', key: `${recordsPrefix}*` }, hold: '1.6ttl' }],
  },
  plan: (clients): fc.Arbitrary<TickPhases> => fc.array(fc.nat(99), { minLength: clients, maxLength: clients }),
  run(participants, phases, bug, { rules, partitions: each }) {
    const partitions = topics.flatMap((topic) => Array.from({ length: each }, (_, at) => `${topic}#${at}`));
    const config = { partitions, resource: new Resource(), asPublished: rules === 'as-published', bug };
    return participants.run((actor, logUp) => {
      // Only the order of boot epochs matters, and small ones are easier to read than times.
      const instance = new MeshInstance(actor, config, participants.serial());
      logUp({ partitions });
      actor.every(actor.ttlMs / 3, phases[actor.id] / 100, () => instance.refresh());
      actor.every(actor.ttlMs / 4, phases[actor.id] / 100, () => instance.work());
      actor.onShutdown = () => instance.leave();
    });
  },
});
