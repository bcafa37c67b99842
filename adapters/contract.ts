/** A fencing token: an integer, or `epoch:counter`. Tokens compare part by part, as integers of any size. */
export type Token = number | bigint | string;

/** A key-value store with compare-and-set, after Apache EventMesh's interface of this name. */
export interface MetaStore {
  get(key: string): Promise<string | null>;
  put(key: string, value: string): Promise<void>;
  putIfAbsent(key: string, value: string): Promise<boolean>;
  /** Compare-and-set. `null` expects an absent key. */
  tryAcquire(key: string, expected: string | null, next: string): Promise<boolean>;
  /** Returns whether the key existed. */
  delete(key: string): Promise<boolean>;
  getWithPrefix(prefix: string): Promise<Map<string, string>>;
  /** Reports changes under `prefix`, with `null` for a deletion, until the function that it returns is called. */
  watch?(prefix: string, listener: (key: string, value: string | null) => void): Promise<() => void>;
}

/** Ownership that runs out unless it is renewed. */
export interface Leases {
  /** Returns `null` if someone holds the key. */
  acquire(key: string, owner: string, ttlMs: number): Promise<{ token?: Token } | null>;
  /** Returns `false` if the lease is lost. */
  heartbeat(key: string, owner: string, ttlMs: number): Promise<boolean>;
  release(key: string, owner: string): Promise<void>;
}

/** How a key is to be held. Only `--set modes=read-write` and `--set reentrant=on` give these. */
export interface Hold {
  /** Readers may hold a key together. A writer holds it alone. */
  mode?: 'read' | 'write';
  /** The owner holds the key already. It resigns once for each campaign, and holds the key until its last resign. */
  reentry?: boolean;
}

/** A lock or an election as libraries ship them: it blocks until it is granted, and renews itself. */
export interface Elector {
  /**
   * Waits until this client leads, however long that takes. Returns `null` if it was refused, or gave up on `signal`.
   * The answer may carry a fencing token, and the TTL that the store really granted.
   */
  campaign(
    key: string,
    owner: string,
    ttlMs: number,
    signal: AbortSignal,
    hold?: Hold,
  ): Promise<{ token?: Token; ttlMs?: number } | null>;
  /** What the application would believe now. Leave it out if the application never checks. */
  leads?(key: string, owner: string): boolean | Promise<boolean>;
  /**
   * Gives up the lead, or the place in the queue. It is called after every campaign, however that ended, with that
   * campaign's mode.
   */
  resign(key: string, owner: string, hold?: Pick<Hold, 'mode'>): Promise<void>;
}

/** What an adapter gives one client. Guarantees that need a missing method show as not supported. */
export interface Store extends Partial<MetaStore>, Partial<Leases>, Partial<Elector> {
  close?(): void | Promise<void>;
}

/**
 * Thrown by an adapter that knows that its operation did not take effect and never will. It is recorded as `fail`.
 * Any other error leaves the outcome unknown, and is recorded as `info`.
 */
export class NotApplied extends Error {
  override name = 'NotApplied';
}

/** Awaits a step that comes before the one that takes effect. If it fails, the operation as a whole did not happen. */
export async function preliminary<Result>(step: Promise<Result>): Promise<Result> {
  try {
    return await step;
  } catch (cause) {
    throw new NotApplied(cause instanceof Error ? cause.message : String(cause), { cause });
  }
}

/** An adapter's time. It is real on a real store, and virtual with `--backend memory`. */
export interface AdapterClock {
  /** Milliseconds from an arbitrary start. It is monotonic, and runs on while the client is paused. */
  now(this: void): number;
  /** Milliseconds since 1970, as `Date.now()` gives them. The fault `clock-jump` moves it. */
  wallTime(this: void): number;
  /** Resolves after `ms`, or as soon as `signal` aborts. It never rejects. */
  sleep(this: void, ms: number, signal?: AbortSignal): Promise<void>;
}

/** What an adapter is told when it makes one client. */
export interface AdapterContext {
  /** `host:port` of every node, the client's own first. Empty where the adapter finds its own store. */
  endpoints: string[];
  /** The `host:port` to dial for each address by which the servers know each other, as a Redis sentinel tells them. */
  routes: Record<string, string>;
  /** The `--set` pairs. */
  options: Record<string, string>;
  /** Fencepost always gives a module one. It is optional so that your own tests can leave it out. */
  clock?: AdapterClock;
  /** Fencepost's own client of a built-in backend. The client's faults apply to it. */
  store?: MetaStore & Leases;
}

/** The context with a built-in backend, where `clock` and `store` are both there. */
export type ElectorContext = Required<AdapterContext>;

/** The default export of an adapter's module. It is called once for each client. */
export type AdapterFactory = {
  // TypeScript compares the parameters of methods loosely, so an `ElectorFactory` is an `AdapterFactory` too.
  make(this: void, context: AdapterContext): Store | Promise<Store>;
}['make'];

/** The default export of an election that is written on the context's `store` and `clock`. */
export type ElectorFactory = (context: ElectorContext) => (Elector & Store) | Promise<Elector & Store>;
