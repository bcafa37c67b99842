// ActiveMQ Artemis's lock coordinator. Each of two data centres has a primary and a backup, of which one is active.
// Active brokers whose coordinator is started poll for one lock, and its holder serves. The standby data centre has
// auto-start=false, and an operator starts and stops the coordinators.
import fc from 'fast-check';
import { standbyLock as judge } from './judge.ts';
import type { Actor } from '../runtime/actor.ts';
import { Lease } from '../runtime/lease.ts';
import { protocol, timers } from '../runtime/protocol.ts';
import type { Participants } from '../runtime/participants.ts';

const bugs = ['passive-contends', 'ignore-auto-start', 'stop-keeps-serving', 'double-start'] as const;
type Bug = (typeof bugs)[number] | undefined;

const lockName = 'failover';
const [home, standby] = [0, 1];

/** What the operator tells the brokers of one data centre. */
interface Order {
  command: 'start' | 'stop';
  name: string;
  centre: number;
}

/** An order, and when it is given, in hundredths of the TTL. */
type Plan = (Order & { at: number })[];

/** Clients 0 and 1 are the primary and the backup at home, and 2 and 3 those on standby. */
const centreOf = ({ id }: Actor): number => id >> 1;
const pairOf = (actor: Actor): string => (centreOf(actor) === home ? 'home' : 'standby');

class Broker {
  readonly actor: Actor;
  readonly orders: Order[] = [];
  servedAt = -Infinity;
  readonly #participants: Participants;
  readonly #bug: Bug;
  /** Decides which broker of the pair is active. */
  readonly #role: Lease;
  readonly #lock: Lease;
  /** A backup lets its primary go first. */
  readonly #passiveUntil: number;
  #active = false;
  #pollers: number;
  /** Whether the acceptors are open although no lock is behind them. */
  #leftOpen = false;

  constructor(actor: Actor, participants: Participants, autoStart: boolean, bug: Bug) {
    this.actor = actor;
    this.#participants = participants;
    this.#bug = bug;
    this.#role = new Lease(actor, participants, pairOf(actor));
    this.#lock = new Lease(actor, participants, lockName);
    this.#passiveUntil = actor.now() + (actor.id % 2) * (actor.ttlMs / 2);
    this.#pollers = autoStart || bug === 'ignore-auto-start' ? 1 : 0;
  }

  async round(): Promise<void> {
    const { actor } = this;
    for (const order of this.orders.splice(0)) await this.#obey(order);

    if (actor.now() >= this.#passiveUntil) await this.#role.poll();
    const active = this.#role.held() !== undefined;
    if (active !== this.#active) actor.log(active ? 'activate' : 'deactivate', actor.name);
    this.#active = active;

    if (this.#pollers > 0 && (active || this.#bug === 'passive-contends')) await this.#lock.poll();
    else await this.#lock.release();
    if (!active || !(this.#lock.held() || this.#leftOpen)) return;
    actor.log('serve', lockName);
    this.servedAt = this.#participants.context.clock.now();
  }

  async leave(): Promise<void> {
    await this.#lock.release();
    await this.#role.release();
  }

  async #obey({ command, name }: Order): Promise<void> {
    const accepted = name === lockName;
    this.actor.log('audit', name, { command });
    this.actor.log('command', name, { command, accepted });
    this.#participants.disturb();
    if (!accepted) return;
    if (command === 'start') {
      this.#pollers = this.#bug === 'double-start' ? this.#pollers + 1 : 1;
      return;
    }
    this.#pollers = Math.max(0, this.#pollers - 1);
    this.#leftOpen ||= this.#bug === 'stop-keeps-serving' && this.#lock.held() !== undefined;
    await this.#lock.release();
  }
}

export const standbyLock = protocol({
  judge,
  options: timers,
  bugs,
  methods: ['acquire', 'heartbeat', 'release'],
  takesLeases: true,
  actors: { clients: { usual: 4, least: 1, most: 4 } },
  plan(): fc.Arbitrary<Plan> {
    const order = fc.record({
      command: fc.constantFrom('start', 'start', 'stop'),
      name: fc.constantFrom(lockName, lockName, lockName, lockName, 'no-such-lock'),
      centre: fc.constantFrom(home, standby),
      at: fc.integer({ min: 100, max: 3000 }),
    });
    return fc.array(order, { minLength: 12, maxLength: 12 });
  },
  simpler: (orders) => fc.subarray(orders),
  perform(participants, plan, bug) {
    const { clock, healed } = participants.context;
    const brokers: Broker[] = [];
    const inCentre = (centre: number) => brokers.filter(({ actor }) => centreOf(actor) === centre);
    const give = (order: Order) => inCentre(order.centre).forEach(({ orders }) => orders.push(order));
    for (const order of plan)
      participants.after((participants.ttlMs * order.at) / 100, () => healed.aborted || give(order));

    async function handOver(from: number, to: number): Promise<void> {
      const since = clock.now();
      give({ command: 'start', name: lockName, centre: to });
      give({ command: 'stop', name: lockName, centre: from });
      await participants.settle(() => inCentre(to).some(({ servedAt }) => servedAt > since));
    }
    return participants.perform(
      (actor, up) => {
        const autoStart = centreOf(actor) === home;
        const broker = (brokers[actor.id] = new Broker(actor, participants, autoStart, bug));
        up({ lock: lockName, pair: pairOf(actor), autoStart });
        actor.every(actor.ttlMs / 4, actor.id / 4, () => broker.round());
        actor.farewell = () => broker.leave();
      },
      async () => {
        await handOver(standby, home);
        await handOver(home, standby);
        await handOver(standby, home);
      },
    );
  },
});
