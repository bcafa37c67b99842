// ActiveMQ Artemis's lock coordinator. Each of two data centres has a primary and a backup, of which one is active.
// Active brokers whose coordinator is started poll for one lock, and its holder serves. The standby data centre has
// auto-start=false, and an operator starts and stops the coordinators.
import fc from 'fast-check';
import { standbyLock as judge } from './judge.ts';
import type { Actor } from '../runtime/actor.ts';
import { ActorLease } from '../runtime/lease.ts';
import { protocol, timers } from '../runtime/protocol.ts';
import type { Participants } from '../runtime/participants.ts';

const bugs = ['passive-contends', 'ignore-auto-start', 'stop-keeps-serving', 'double-start'] as const;
type StandbyLockBug = (typeof bugs)[number] | undefined;

const lockName = 'failover';
const [home, standby] = [0, 1];

/** What the operator tells the brokers of one data centre. */
interface OperatorCommand {
  command: 'start' | 'stop';
  name: string;
  centre: number;
}

/** The commands, each with the time at which it is sent, in hundredths of the TTL. */
type OperatorPlan = (OperatorCommand & { at: number })[];

/** Clients 0 and 1 are the primary and the backup at home, and 2 and 3 those on standby. */
const centreOf = ({ id }: Actor): number => id >> 1;
const pairOf = (actor: Actor): string => (centreOf(actor) === home ? 'home' : 'standby');

class ArtemisBroker {
  readonly actor: Actor;
  readonly commands: OperatorCommand[] = [];
  servedAt = -Infinity;
  readonly #participants: Participants;
  readonly #bug: StandbyLockBug;
  /** Decides which broker of the pair is active. */
  readonly #role: ActorLease;
  readonly #lock: ActorLease;
  /** A backup lets its primary go first. */
  readonly #passiveUntil: number;
  #active = false;
  #pollers: number;
  /** Whether the acceptors are open although no lock is behind them. */
  #leftOpen = false;

  constructor(actor: Actor, participants: Participants, autoStart: boolean, bug: StandbyLockBug) {
    this.actor = actor;
    this.#participants = participants;
    this.#bug = bug;
    this.#role = new ActorLease(actor, participants, pairOf(actor));
    this.#lock = new ActorLease(actor, participants, lockName);
    this.#passiveUntil = actor.now() + (actor.id % 2) * (actor.ttlMs / 2);
    this.#pollers = autoStart || bug === 'ignore-auto-start' ? 1 : 0;
  }

  async tick(): Promise<void> {
    const { actor } = this;
    for (const command of this.commands.splice(0)) await this.#execute(command);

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

  async #execute({ command, name }: OperatorCommand): Promise<void> {
    const accepted = name === lockName;
    this.actor.log('audit', name, { command });
    this.actor.log('command', name, { command, accepted });
    this.#participants.markUnstable();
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
  clients: { count: { usual: 4, least: 1, most: 4 }, takeLeases: true },
  plan(): fc.Arbitrary<OperatorPlan> {
    const command = fc.record({
      command: fc.constantFrom('start', 'start', 'stop'),
      name: fc.constantFrom(lockName, lockName, lockName, lockName, 'no-such-lock'),
      centre: fc.constantFrom(home, standby),
      at: fc.integer({ min: 100, max: 3000 }),
    });
    return fc.array(command, { minLength: 12, maxLength: 12 });
  },
  simpler: (commands) => fc.subarray(commands),
  run(participants, plan, bug) {
    const { clock, healed } = participants.context;
    const brokers: ArtemisBroker[] = [];
    const inCentre = (centre: number) => brokers.filter(({ actor }) => centreOf(actor) === centre);
    const send = (command: OperatorCommand) =>
      inCentre(command.centre).forEach(({ commands }) => commands.push(command));
    for (const command of plan)
      participants.after((participants.ttlMs * command.at) / 100, () => healed.aborted || send(command));

    async function handOver(from: number, to: number): Promise<void> {
      const since = clock.now();
      send({ command: 'start', name: lockName, centre: to });
      send({ command: 'stop', name: lockName, centre: from });
      await participants.settle(() => inCentre(to).some(({ servedAt }) => servedAt > since));
    }
    return participants.run(
      (actor, logUp) => {
        const autoStart = centreOf(actor) === home;
        const broker = (brokers[actor.id] = new ArtemisBroker(actor, participants, autoStart, bug));
        logUp({ lock: lockName, pair: pairOf(actor), autoStart });
        actor.every(actor.ttlMs / 4, actor.id / 4, () => broker.tick());
        actor.onShutdown = () => broker.leave();
      },
      async () => {
        await handOver(standby, home);
        await handOver(home, standby);
        await handOver(standby, home);
      },
    );
  },
});
