// RocketMQ Flink's discovery of queues. A broker publishes each topic's queues, which come and go. An enumerator looks
// them up every round and assigns them to readers, which checkpoint their offsets. Some lookups fail or are empty.
import fc from 'fast-check';
import { z } from 'zod';
import { discovery as judge } from './judge.ts';
import { methodsOf, read, won } from '../../workloads/operations.ts';
import type { Actor } from '../runtime/actor.ts';
import { Document } from '../runtime/document.ts';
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

/** Something that happens to the name server, from `at` for `lasts` hundredths of the TTL. */
interface Episode {
  kind: 'queue-leaves' | 'topic-fails' | 'topic-empty' | 'all-fail' | 'all-empty';
  topic: string;
  /** Never 0: a topic keeps one queue, since an empty list cannot be told from a failure. */
  queue: number;
  at: number;
  lasts: number;
}

type Mishap = Pick<Episode, 'kind' | 'topic' | 'queue'>;

/** The episodes repeat with this period. */
const cycle = 1500;

interface World {
  participants: Participants;
  bug: (typeof bugs)[number] | undefined;
  selector: 'earliest' | 'latest';
  /** The episodes in force. They end with the faults, and then one queue leaves and returns in peace. */
  episodes(): Mishap[];
  /** The reader that has each queue open. */
  open: Map<string, string>;
}

/** The reader of each queue. */
const assignmentOf = (actor: Actor) => new Document<Record<string, string>>(actor, '/mq/assignment', {});
const topicOf = (queue: string): string => queue.split('#')[0];

function broker(actor: Actor, world: World): () => Promise<void> {
  const routes = topics.map((topic) => ({
    topic,
    logged: '',
    route: new Document<string[]>(actor, routesPrefix + topic, []),
  }));
  return async () => {
    for (const entry of routes) {
      const { topic, route } = entry;
      const away = world.episodes().filter((it) => it.kind === 'queue-leaves' && it.topic === topic);
      const present = Array.from({ length: queuesPerTopic }, (_, at) => at).filter(
        (at) => !away.some(({ queue }) => queue === at),
      );
      const queues = present.map((at) => `${topic}#${at}`);
      const stored = await route.read();
      if (!stored || (stored.join() !== queues.join() && (await route.replace(queues)) !== 'replaced')) return;
      if (entry.logged === queues.join()) continue;
      entry.logged = queues.join();
      actor.log('route', topic, { queues });
      world.participants.disturb();
    }
  };
}

/** Answers nothing if the lookup failed. */
async function lookUp(actor: Actor, topic: string, world: World): Promise<string[] | undefined> {
  const { type, value } = await actor.call({ f: 'lookup', key: topic, value: {} }, async () => {
    const kinds = world.episodes().flatMap((it) => (it.topic === topic || it.kind.startsWith('all') ? [it.kind] : []));
    if (kinds.some((kind) => kind.includes('fail'))) return { type: 'fail', error: 'the name server did not answer' };
    const text = kinds.some((kind) => kind.includes('empty')) ? null : await methodsOf(actor).get(routesPrefix + topic);
    return { type: 'ok', value: { queues: JSON.parse(text ?? '[]') as string[] } };
  });
  return type === 'ok' ? (value as { queues: string[] }).queues : undefined;
}

function enumerator(actor: Actor, world: World): () => Promise<void> {
  const assignment = assignmentOf(actor);
  const readers = world.participants.context.clients.length - firstReader;
  // A queue always goes to the same reader, so it cannot be given to a second while the first still has it open.
  const readerOf = (queue: string): string =>
    `c${firstReader + ((topics.indexOf(topicOf(queue)) + Number(queue.split('#')[1])) % readers)}`;
  return async () => {
    const before = await assignment.recall();
    if (!before) return;
    const found = new Map<string, string[] | undefined>();
    for (const topic of topics) found.set(topic, await lookUp(actor, topic, world));
    const blankRound = topics.every((topic) => !found.get(topic)?.length);

    const queues = [...found].flatMap(([topic, listed]) => {
      if (listed?.length) return listed;
      if (world.bug === (blankRound ? 'empty-round-revokes' : !listed && 'partial-failure-revokes')) return [];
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
interface Split {
  offset: number;
  saved: string | null | undefined;
}

class Reader {
  readonly #actor: Actor;
  readonly #world: World;
  readonly #assignment: Document<Record<string, string>>;
  readonly #splits = new Map<string, Split>();
  readonly #closed = new Set<string>();
  #rounds = 0;

  constructor(actor: Actor, world: World) {
    this.#actor = actor;
    this.#world = world;
    this.#assignment = assignmentOf(actor);
  }

  async round(): Promise<void> {
    const actor = this.#actor;
    const readers = await this.#assignment.read();
    if (!readers) return;
    for (const [queue, split] of this.#splits) {
      if (readers[queue] === actor.name || !(await this.#checkpoint(queue, split))) continue;
      this.#splits.delete(queue);
      this.#closed.add(queue);
      this.#world.open.delete(queue);
      actor.log('close', queue);
    }
    for (const queue in readers) if (readers[queue] === actor.name && !this.#splits.has(queue)) await this.#open(queue);

    const checkpointing = ++this.#rounds % 3 === 0;
    for (const [queue, split] of this.#splits) {
      // The selector is asked only once: nothing is read before the start of the queue is on record.
      if (readers[queue] !== actor.name || (!split.saved && !(await this.#checkpoint(queue, split)))) continue;
      actor.log('consume', queue, { from: split.offset, to: ++split.offset });
      if (checkpointing && !(await this.#checkpoint(queue, split))) return;
    }
  }

  async #open(queue: string): Promise<void> {
    const [actor, { bug, selector, participants }] = [this.#actor, this.#world];
    const saved = await this.#saved(queue);
    if (saved === undefined) return;
    const fresh = saved === null || (bug === 'forget-offset' && this.#closed.has(queue));
    // Messages arrive faster than they are read.
    const latest = Math.floor((10 * participants.context.clock.now()) / actor.ttlMs);
    const offset = !fresh ? Number(saved) : selector === 'latest' ? latest : 0;
    this.#splits.set(queue, { offset, saved });
    this.#world.open.set(queue, actor.name);
    actor.log('open', queue, { offset, source: fresh ? 'selector' : 'checkpoint' });
  }

  async #saved(queue: string): Promise<Split['saved']> {
    const { type, value } = await read(this.#actor, offsetsPrefix + queue);
    return type === 'ok' ? (value as string | null) : undefined;
  }

  async #checkpoint(queue: string, split: Split): Promise<boolean> {
    const [actor, expected] = [this.#actor, split.saved === undefined ? await this.#saved(queue) : split.saved];
    if (expected === undefined) return false;
    // The last checkpoint of a reader that crashed can arrive after its successor has opened the queue.
    if (split.saved === undefined) split.offset = Math.max(split.offset, Number(expected));
    const { offset } = split;
    split.saved = undefined;
    const { type } = await actor.call({ f: 'checkpoint', key: queue, value: { offset } }, async () =>
      won(await methodsOf(actor).tryAcquire(offsetsPrefix + queue, expected, String(offset))),
    );
    if (type === 'ok') split.saved = String(offset);
    return type === 'ok';
  }
}

export const discovery = protocol({
  judge,
  options,
  bugs,
  methods: ['get', 'tryAcquire'],
  actors: { clients: { usual: 4, least: firstReader + 1, most: 8 } },
  plan() {
    const episode = fc.record({
      kind: fc.constantFrom('queue-leaves', 'queue-leaves', 'topic-fails', 'topic-empty', 'all-fail', 'all-empty'),
      topic: fc.constantFrom(...topics),
      queue: fc.integer({ min: 1, max: queuesPerTopic - 1 }),
      at: fc.integer({ min: 100, max: cycle - 150 }),
      lasts: fc.integer({ min: 40, max: 150 }),
    });
    return fc.array<Episode>(episode, { minLength: 10, maxLength: 10 });
  },
  simpler: (episodes) => fc.subarray(episodes),
  perform(participants, plan, bug, { selector }) {
    const { clock, healed } = participants.context;
    let closing: Mishap[] = [];
    function episodes(): Mishap[] {
      const now = ((100 * clock.now()) / participants.ttlMs) % cycle;
      return healed.aborted ? closing : plan.filter(({ at, lasts }) => at <= now && now < at + lasts);
    }
    const world = { participants, bug, selector, episodes, open: new Map<string, string>() };
    return participants.perform(
      (actor, up) => {
        const reader = new Reader(actor, world);
        for (const [queue, name] of world.open) if (name === actor.name) world.open.delete(queue);
        up();
        const round = [broker, enumerator].at(actor.id)?.(actor, world) ?? (() => reader.round());
        actor.every(actor.ttlMs / 3, actor.id / participants.context.clients.length, round);
      },
      async () => {
        const isOpen = () => world.open.has(`${topics[0]}#1`);
        await participants.settle(isOpen);
        closing = [{ kind: 'queue-leaves', topic: topics[0], queue: 1 }];
        await participants.settle(() => !isOpen());
        closing = [];
      },
    );
  },
});
