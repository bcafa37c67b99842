// RocketMQ Flink's discovery of queues. A broker publishes each topic's queues, which come and go. An enumerator looks
// them up every tick and assigns them to readers, which checkpoint their offsets. Some lookups fail or are empty.
import fc from 'fast-check';
import { z } from 'zod';
import { discovery as judge } from './judge.ts';
import { methodsOf, read, won } from '../../workloads/operations.ts';
import type { Actor } from '../runtime/actor.ts';
import { JsonRecord } from '../runtime/json-record.ts';
import { protocol, timers } from '../runtime/protocol.ts';
import type { Participants } from '../runtime/participants.ts';

const options = timers.extend({
  selector: z.enum(['earliest', 'latest']).default('earliest').describe('where a queue that was never seen starts'),
});

const bugs = ['partial-failure-revokes', 'empty-round-revokes', 'forget-offset'] as const;

const topics = ['orders', 'audit'];
const queuesPerTopic = 3;
const routesPrefix = '/mq/routes/';
const offsetsPrefix = '/mq/offsets/';
/** The broker and the enumerator come before the readers. */
const firstReader = 2;

/** Something that happens to the name server. */
interface NameServerIncident {
  kind: 'queue-leaves' | 'topic-fails' | 'topic-empty' | 'all-fail' | 'all-empty';
  topic: string;
  /** Never 0: a topic keeps one queue, since an empty list cannot be told from a failure. */
  queue: number;
}

/** Its start and its length are in hundredths of the TTL. */
interface TimedIncident extends NameServerIncident {
  at: number;
  lasts: number;
}

/** The incidents repeat with this period, in hundredths of the TTL. */
const cycle = 1500;

interface DiscoveryState {
  participants: Participants;
  bug: (typeof bugs)[number] | undefined;
  selector: 'earliest' | 'latest';
  /** The incidents in force. They end with the faults. In the final round, one queue leaves and returns. */
  incidents(): NameServerIncident[];
  /** The reader that has each queue open. */
  open: Map<string, string>;
}

/** The reader of each queue. */
const assignmentOf = (actor: Actor) => new JsonRecord<Record<string, string>>(actor, '/mq/assignment', {});
const topicOf = (queue: string): string => queue.split('#')[0];

function broker(actor: Actor, shared: DiscoveryState): () => Promise<void> {
  const routes = topics.map((topic) => ({
    topic,
    logged: '',
    route: new JsonRecord<string[]>(actor, routesPrefix + topic, []),
  }));
  return async () => {
    for (const published of routes) {
      const { topic, route } = published;
      const away = shared.incidents().filter((it) => it.kind === 'queue-leaves' && it.topic === topic);
      const present = Array.from({ length: queuesPerTopic }, (_, at) => at).filter(
        (at) => !away.some(({ queue }) => queue === at),
      );
      const queues = present.map((at) => `${topic}#${at}`);
      const stored = await route.read();
      if (!stored || (stored.join() !== queues.join() && (await route.replace(queues)) !== 'replaced')) return;
      if (published.logged === queues.join()) continue;
      published.logged = queues.join();
      actor.log('route', topic, { queues });
      shared.participants.markUnstable();
    }
  };
}

/** Returns `undefined` if the lookup failed. */
async function lookUp(actor: Actor, topic: string, shared: DiscoveryState): Promise<string[] | undefined> {
  const { type, value } = await actor.call({ f: 'lookup', key: topic, value: {} }, async () => {
    const kinds = shared
      .incidents()
      .flatMap((it) => (it.topic === topic || it.kind.startsWith('all') ? [it.kind] : []));
    if (kinds.some((kind) => kind.includes('fail'))) return { type: 'fail', error: 'the name server did not answer' };
    const text = kinds.some((kind) => kind.includes('empty')) ? null : await methodsOf(actor).get(routesPrefix + topic);
    return { type: 'ok', value: { queues: JSON.parse(text ?? '[]') as string[] } };
  });
  return type === 'ok' ? (value as { queues: string[] }).queues : undefined;
}

function enumerator(actor: Actor, shared: DiscoveryState): () => Promise<void> {
  const assignment = assignmentOf(actor);
  const readers = shared.participants.context.clients.length - firstReader;
  // A queue always goes to the same reader, so it cannot be given to a second while the first still has it open.
  const readerOf = (queue: string): string =>
    `c${firstReader + ((topics.indexOf(topicOf(queue)) + Number(queue.split('#')[1])) % readers)}`;
  return async () => {
    const before = await assignment.readCached();
    if (!before) return;
    const found = new Map<string, string[] | undefined>();
    for (const topic of topics) found.set(topic, await lookUp(actor, topic, shared));
    const allEmpty = topics.every((topic) => !found.get(topic)?.length);

    const queues = [...found].flatMap(([topic, listed]) => {
      if (listed?.length) return listed;
      if (shared.bug === (allEmpty ? 'empty-round-revokes' : !listed && 'partial-failure-revokes')) return [];
      return Object.keys(before).filter((queue) => topicOf(queue) === topic);
    });
    const added = queues.filter((queue) => !(queue in before));
    const removed = Object.keys(before).filter((queue) => !queues.includes(queue));
    if (added.length + removed.length === 0) return;
    for (const queue of removed) actor.log('revoke', queue, { topic: topicOf(queue) });
    for (const queue of added) actor.log('assign', queue, { topic: topicOf(queue), reader: readerOf(queue) });
    await assignment.replace(Object.fromEntries(queues.map((queue) => [queue, readerOf(queue)])));
  };
}

/** A reader's place in one queue. `saved` is absent while the outcome of a checkpoint is unknown. */
interface QueuePosition {
  offset: number;
  saved: string | null | undefined;
}

class QueueReader {
  readonly #actor: Actor;
  readonly #shared: DiscoveryState;
  readonly #assignment: JsonRecord<Record<string, string>>;
  readonly #positions = new Map<string, QueuePosition>();
  readonly #closed = new Set<string>();
  #ticks = 0;

  constructor(actor: Actor, shared: DiscoveryState) {
    this.#actor = actor;
    this.#shared = shared;
    this.#assignment = assignmentOf(actor);
  }

  async tick(): Promise<void> {
    const actor = this.#actor;
    const readers = await this.#assignment.read();
    if (!readers) return;
    for (const [queue, position] of this.#positions) {
      if (readers[queue] === actor.name || !(await this.#checkpoint(queue, position))) continue;
      this.#positions.delete(queue);
      this.#closed.add(queue);
      this.#shared.open.delete(queue);
      actor.log('close', queue);
    }
    for (const queue in readers)
      if (readers[queue] === actor.name && !this.#positions.has(queue)) await this.#open(queue);

    const checkpointing = ++this.#ticks % 3 === 0;
    for (const [queue, position] of this.#positions) {
      // The selector is asked only once: nothing is read before the start of the queue is on record.
      if (readers[queue] !== actor.name || (!position.saved && !(await this.#checkpoint(queue, position)))) continue;
      actor.log('consume', queue, { from: position.offset, to: ++position.offset });
      if (checkpointing && !(await this.#checkpoint(queue, position))) return;
    }
  }

  async #open(queue: string): Promise<void> {
    const [actor, { bug, selector, participants }] = [this.#actor, this.#shared];
    const saved = await this.#saved(queue);
    if (saved === undefined) return;
    const fresh = saved === null || (bug === 'forget-offset' && this.#closed.has(queue));
    // Messages arrive faster than they are read.
    const latest = Math.floor((10 * participants.context.clock.now()) / actor.ttlMs);
    const offset = !fresh ? Number(saved) : selector === 'latest' ? latest : 0;
    this.#positions.set(queue, { offset, saved });
    this.#shared.open.set(queue, actor.name);
    actor.log('open', queue, { offset, source: fresh ? 'selector' : 'checkpoint' });
  }

  async #saved(queue: string): Promise<QueuePosition['saved']> {
    const { type, value } = await read(this.#actor, offsetsPrefix + queue);
    return type === 'ok' ? (value as string | null) : undefined;
  }

  async #checkpoint(queue: string, position: QueuePosition): Promise<boolean> {
    const [actor, expected] = [this.#actor, position.saved === undefined ? await this.#saved(queue) : position.saved];
    if (expected === undefined) return false;
    // The last checkpoint of a reader that crashed can arrive after its successor has opened the queue.
    if (position.saved === undefined) position.offset = Math.max(position.offset, Number(expected));
    const { offset } = position;
    position.saved = undefined;
    const { type } = await actor.call({ f: 'checkpoint', key: queue, value: { offset } }, async () =>
      won(await methodsOf(actor).tryAcquire(offsetsPrefix + queue, expected, String(offset))),
    );
    if (type === 'ok') position.saved = String(offset);
    return type === 'ok';
  }
}

export const discovery = protocol({
  judge,
  options,
  bugs,
  methods: ['get', 'tryAcquire'],
  clients: { count: { usual: 4, least: firstReader + 1, most: 8 } },
  plan() {
    const incident = fc.record({
      kind: fc.constantFrom('queue-leaves', 'queue-leaves', 'topic-fails', 'topic-empty', 'all-fail', 'all-empty'),
      topic: fc.constantFrom(...topics),
      queue: fc.integer({ min: 1, max: queuesPerTopic - 1 }),
      at: fc.integer({ min: 100, max: cycle - 150 }),
      lasts: fc.integer({ min: 40, max: 150 }),
    });
    return fc.array<TimedIncident>(incident, { minLength: 10, maxLength: 10 });
  },
  simpler: (incidents) => fc.subarray(incidents),
  run(participants, plan, bug, { selector }) {
    const { clock, healed } = participants.context;
    let finalIncidents: NameServerIncident[] = [];
    function incidents(): NameServerIncident[] {
      const now = ((100 * clock.now()) / participants.ttlMs) % cycle;
      return healed.aborted ? finalIncidents : plan.filter(({ at, lasts }) => at <= now && now < at + lasts);
    }
    const shared = { participants, bug, selector, incidents, open: new Map<string, string>() };
    return participants.run(
      (actor, logUp) => {
        const reader = new QueueReader(actor, shared);
        for (const [queue, name] of shared.open) if (name === actor.name) shared.open.delete(queue);
        logUp();
        const tick = [broker, enumerator].at(actor.id)?.(actor, shared) ?? (() => reader.tick());
        actor.every(actor.ttlMs / 3, actor.id / participants.context.clients.length, tick);
      },
      async () => {
        const isOpen = () => shared.open.has(`${topics[0]}#1`);
        await participants.settle(isOpen);
        finalIncidents = [{ kind: 'queue-leaves', topic: topics[0], queue: 1 }];
        await participants.settle(() => !isOpen());
        finalIncidents = [];
      },
    );
  },
});
