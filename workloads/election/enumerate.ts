// The list of episodes: each fault at each place, the episodes without faults, and those under faults of servers.
import type { Length, PlannedFault } from '../../nemesis/schedule.ts';
import type { LearnedPlace } from './places.ts';
import type { Phase, Script } from './script.ts';

/** An episode to run or, under a fault of servers, several that run side by side. */
export interface Task {
  scripts: Script[];
  faults: PlannedFault[];
  /** The name in `--nemesis` that it counts for, or `none`. */
  nemesis: string;
  place?: { phase: Phase; number: number };
  variant: string;
  /** The lowest runs first. */
  rank: number;
  /** About how long it takes. */
  leases: number;
  /** Whether what its victim then sends gives places for a second fault. */
  followed?: boolean;
  /** Whether its term goes on until no other episode is left to start. */
  wholeRun?: boolean;
  warmsUp?: boolean;
}

export const warmUp: Task = {
  scripts: [{ phase: 'resigning' }],
  faults: [],
  nemesis: 'none',
  variant: '',
  rank: 0,
  leases: 0,
  warmsUp: true,
};

interface Variant {
  name: string;
  fault: Omit<PlannedFault, 'fault' | 'hold'> & Pick<PlannedFault, 'fault' | 'hold'>;
  needs?: 'request' | 'reply';
  script?: Partial<Script>;
  /** Whether it is tried also with rivals that take the key and free it again. */
  leave?: true;
  /** When a second fault begins: at the next request, at the first one after this fault has healed, or else at once. */
  second?: 'next' | 'after';
  followed?: true;
}

const leases = (count: number): Length => `${Number(count.toFixed(2))}lease`;

const pastLease = (fault: string, more?: Partial<Variant>): Variant => ({
  name: 'past the lease',
  fault: { fault, hold: '1.3lease', until: 'takeover' },
  leave: true,
  ...more,
});

const crash = (name: string, identity: Script['identity']): Variant => ({
  name,
  fault: { fault: 'client-crash', hold: '0.02lease' },
  script: { identity },
  second: 'after',
});

const jump = (way: string): Variant => ({
  name: way,
  fault: { fault: 'clock-jump', hold: '1lease', 'client-clock': way },
});

/**
 * How late a reply is that still comes within the lease, and so within more clients' timeouts, in TTLs. It takes most of
 * the time that a leader has left when it renews. If terms are limited, it leaves less time than the work takes.
 */
const briefDelay = ({ renewalGap, work = Infinity }: Enumeration): number =>
  Math.max(0.72 * Math.max(0.3, 1 - renewalGap), 1 - work / 2);

/** The most telling come first. */
const variantsFor = (of: Enumeration): Variant[] => [
  pastLease('client-cut'),
  pastLease('slow-reply', { needs: 'reply' }),
  pastLease('client-pause'),
  { name: 'once', fault: { fault: 'lost-reply', hold: '0.2lease' }, needs: 'reply', second: 'next', followed: true },
  crash('new name', 'fresh'),
  { name: 'once', fault: { fault: 'connection-reset', hold: '0.1ttl' }, second: 'next', followed: true },
  pastLease('latency', { needs: 'request' }),
  jump('ahead'),
  { name: 'four leases', fault: { fault: 'client-cut', hold: '4lease' } },
  { name: 'refused', fault: { ...pastLease('connection-reset').fault, refuse: true } },
  crash('same name', 'stable'),
  { name: 'brief', fault: { fault: 'client-cut', hold: '0.45ttl' }, followed: true },
  {
    name: 'brief',
    fault: { fault: 'slow-reply', hold: `${Number(briefDelay(of).toFixed(2))}ttl` },
    needs: 'reply',
    second: 'after',
  },
  jump('back'),
];

const fits = ({ needs }: Variant, { number, replied }: LearnedPlace): boolean =>
  needs === undefined || (needs === 'reply' ? replied : number > 0);

/** The opening, the victim's next term and the leaving take about this long. */
const aroundFault = 2.1;

/** What the episodes of one kind of client are made from. */
export interface Enumeration {
  /** The faults of clients that the run tries, and those that may follow another. */
  chosen: readonly string[];
  second: readonly string[];
  /** Which client of a group is of this kind. */
  victim: number;
  places: readonly LearnedPlace[];
  /** A leader's longest time between two requests, in leases. */
  renewalGap: number;
  /** The longest term in TTLs, if terms are limited. */
  work?: number;
  /** About how many leases it takes to bring a client into a phase. */
  opening: number;
  identity?: Script['identity'];
}

export class Enumerator {
  readonly #of: Enumeration;
  readonly #variants: Variant[];
  /** The places of second faults so far, each as its phase and the shape of its request. */
  readonly #followed = new Set<string>();

  constructor(of: Enumeration) {
    this.#of = of;
    const { identity } = of;
    const suits = ({ script }: Variant): boolean => !identity || (script?.identity ?? identity) === identity;
    this.#variants = variantsFor(of).filter(suits);
  }

  /** Each fault at each place, and the episodes without faults. */
  tasks(): Task[] {
    const { places, chosen } = this.#of;
    const atPlaces = places.flatMap((place) => {
      const depth = places.filter(({ phase }) => phase === place.phase).indexOf(place);
      const tasks = [
        ...this.#singles(place, depth),
        ...this.#usualPairs(place),
        ...chosen.flatMap((name) => this.#namedPair(name, place)),
      ];
      // A leader and a campaigner show the most, and the first request of a phase more than its repeats.
      const rank = 8 * depth + ['leading', 'campaigning', 'resigning', 'waiting', 'taking-over'].indexOf(place.phase);
      return tasks.map((task) => ({ ...task, rank: task.rank + rank }));
    });
    return [...atPlaces, ...this.#withoutFaults()];
  }

  /** A second fault at each request that the task's fault made its victim send, unless one like it has had them. */
  following(first: Task, requests: readonly { shape: string; nth: number }[]): Task[] {
    const isNew = ({ shape }: { shape: string }): boolean =>
      this.#followed.size < this.#followed.add(`${first.place!.phase} ${shape}`).size;
    return requests.filter(isNew).flatMap(({ nth }) =>
      ['client-cut', 'slow-reply', 'lost-reply']
        .filter((name) => this.#of.second.includes(name))
        .map((name): Task => {
          const { fault } = this.#usual(name);
          const second = {
            ...fault,
            on: first.faults[0].on,
            overlap: true,
            when: { message: nth },
            within: leases(2 + this.#of.opening),
          };
          const variant = `${first.variant}, then ${name} at request ${nth}`;
          return {
            ...first,
            faults: [...first.faults, second],
            variant,
            rank: first.rank + 10,
            leases: first.leases + 1,
            followed: false,
          };
        }),
    );
  }

  #usual(name: string): Variant {
    return this.#variants.find(({ fault }) => fault.fault === name)!;
  }

  #singles(place: LearnedPlace, depth: number): Task[] {
    return this.#variants.flatMap((variant, rank) => {
      const { fault } = variant.fault;
      // Beyond a phase's first request, the clock jumps each way in turn.
      const isSkipped = fault === 'clock-jump' && depth > 0 && (variant.name === 'ahead') === (depth % 2 === 0);
      if (!this.#of.chosen.includes(fault) || !fits(variant, place) || isSkipped) return [];
      const task = this.#task(fault, place, [variant], rank);
      if (!variant.leave || place.phase === 'resigning' || depth > 1) return [task];
      const scripts = [{ ...task.scripts[0], rivals: 'leave' as const }];
      return [task, { ...task, scripts, variant: `${task.variant}, rivals leave`, rank: rank + 4 }];
    });
  }

  /** A holder that counts its TTL from a late reply, or by a clock that has jumped, shows that only if no renewal follows. */
  #usualPairs(place: LearnedPlace): Task[] {
    const { chosen, second } = this.#of;
    if (!second.includes('client-cut') || place.phase === 'waiting' || place.phase === 'resigning') return [];
    const firsts = this.#variants.filter(
      ({ fault: { fault }, name }) =>
        (fault === 'slow-reply' && name === 'brief') || (name === 'back' && place.phase === 'leading'),
    );
    return firsts
      .filter((first) => chosen.includes(first.fault.fault) && fits(first, place))
      .map((first) => this.#task(first.fault.fault, place, [first, this.#usual('client-cut')], 5));
  }

  #namedPair(name: string, place: LearnedPlace): Task[] {
    const names = name.split('+');
    const choices = names.map((part, at) => {
      const variants = this.#variants.filter(({ fault }) => fault.fault === part);
      const leadsOn = at < names.length - 1 && variants.find(({ second }) => second);
      return part === 'clock-jump' ? variants : [leadsOn || variants[0]];
    });
    const pairs = choices.reduce<Variant[][]>(
      (made, next) => made.flatMap((parts) => next.map((one) => [...parts, one])),
      [[]],
    );
    return pairs
      .filter((parts) => parts.length > 1 && fits(parts[0], place))
      .map((parts) => this.#task(name, place, parts, 0));
  }

  #task(nemesis: string, { phase, number, age }: LearnedPlace, parts: readonly Variant[], rank: number): Task {
    const { victim, opening } = this.#of;
    const within = leases(2 * (opening + age) + 2);
    const faults = parts.map(({ fault }, at): PlannedFault => {
      const before = parts[at - 1] as Variant | undefined;
      const start = !before
        ? { when: { phase, ...(number > 0 && { message: number }) }, within }
        : {
            ...(before.second !== 'after' && { overlap: true }),
            ...(before.second && { when: { message: 1 }, within }),
          };
      // A fault lasts at least as long as one that begins with it.
      const outlasts = at < parts.length - 1 &&
        !parts[at].second && { hold: '1.5lease' as const, until: 'takeover' as const };
      return { ...fault, on: [`c${victim}`], ...start, ...outlasts };
    });
    return {
      scripts: [Object.assign({ phase, victim }, ...parts.map(({ script }) => script)) as Script],
      faults,
      nemesis,
      place: { phase, number },
      variant: parts.map(({ name, fault }, at) => (at === 0 ? name : `then ${fault.fault}`)).join(', '),
      rank,
      leases: aroundFault + age + faults.reduce((sum, { hold }) => sum + Number.parseFloat(hold), 0),
      followed: parts.length === 1 && parts[0].followed,
    };
  }

  #withoutFaults(): Task[] {
    const { victim, places, second } = this.#of;
    const task = (variant: string, script: Script, length: number, number = 0): Task => ({
      scripts: [{ ...script, victim }],
      faults: [],
      nemesis: 'none',
      place: { phase: script.phase, number },
      variant,
      rank: 2,
      leases: length,
    });
    const { fault } = this.#variants.find((variant) => variant.fault.fault === 'client-crash')!;
    // A lease that grows with each renewal shows only once its holder has died.
    const dies = {
      ...fault,
      hold: '1.5lease' as const,
      on: [`c${victim}`],
      when: { phase: 'resigning' },
      within: '3600s' as const,
    };
    const grants = places.filter(
      ({ phase, number }) => (phase === 'campaigning' || phase === 'taking-over') && number > 0,
    );
    return [
      {
        ...task('a long term', { phase: 'resigning', leases: 12 }, 15),
        faults: second.includes('client-crash') ? [dies] : [],
        wholeRun: true,
        rank: -1,
      },
      task('wins again and again', { phase: 'resigning', wins: 25, leases: 1.5 }, 4),
      task('a waiter leaves', { phase: 'waiting', cancel: 0 }, 3),
      ...grants.map(({ phase, number }) => task('cancelled', { phase, cancel: number }, 3, number)),
    ];
  }
}

/** Two episodes without faults, which between them pass through every phase. */
export const learning = (victim: number): { task: Task; teaches: Phase[] }[] =>
  (['resigning', 'taking-over'] as const).map((phase) => ({
    task: {
      scripts: [{ phase, victim, leases: 2.3 }],
      faults: [],
      nemesis: 'none',
      variant: phase === 'resigning' ? 'a term' : 'a wait',
      rank: -2,
      leases: 2.7,
    },
    teaches: phase === 'resigning' ? ['campaigning', 'leading', 'resigning'] : ['waiting', 'taking-over'],
  }));

const mostKeysUnderServerFault = 18;
const both = ['leading', 'campaigning'] as const;
/** The phases of the keys under a fault of servers. */
const turns = [...both, ...both, ...both, 'waiting', 'taking-over', 'resigning'] as const;
export const keysForAllPhases = turns.length;

/**
 * Keys in different phases, for one fault of servers. A group's clients are at home on different nodes, so with each of
 * them as a victim, some holder is on the losing side of a partition.
 */
export function underServerFault(planned: PlannedFault, groups: number, clients: number): Task {
  // With three nodes, six keys put both a leader and a campaigner on each side.
  const count = Math.min(Math.max(groups, planned.fault.includes('partition') ? 6 : 3), mostKeysUnderServerFault);
  const scripts = Array.from({ length: count }, (_, at) => ({ phase: turns[at % turns.length], victim: at % clients }));
  return {
    scripts,
    faults: [{ ...planned, after: '0.3lease' }],
    nemesis: planned.fault,
    variant: 'servers',
    rank: 0,
    leases: 3,
  };
}
