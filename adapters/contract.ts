/** A fencing token: an integer, or `epoch:counter`. Tokens compare part by part, as integers of any size. */
export type Token = number | bigint | string;

/** A key-value store with compare-and-set, after Apache EventMesh's interface of this name. */
export interface MetaStore {
  get(key: string): Promise<string | null>;
  put(key: string, value: string): Promise<void>;
  putIfAbsent(key: string, value: string): Promise<boolean>;
  /** Compare-and-set. `null` expects an absent key. */
  tryAcquire(key: string, expected: string | null, next: string): Promise<boolean>;
  /** Answers whether the key existed. */
  delete(key: string): Promise<boolean>;
  getWithPrefix(prefix: string): Promise<Map<string, string>>;
  /** Reports changes under `prefix`, with `null` for a deletion, until the function that it returns is called. */
  watch?(prefix: string, listener: (key: string, value: string | null) => void): Promise<() => void>;
}

/** Ownership that runs out unless it is renewed. */
export interface Leases {
  /** Answers `null` if someone holds the key. */
  acquire(key: string, owner: string, ttlMs: number): Promise<{ token?: Token } | null>;
  /** Answers `false` if the lease is lost. */
  heartbeat(key: string, owner: string, ttlMs: number): Promise<boolean>;
  release(key: string, owner: string): Promise<void>;
}

/** What an adapter gives one client. Guarantees that need a missing method show as not supported. */
export interface Store extends Partial<MetaStore>, Partial<Leases> {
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

/** What an adapter is told when it makes one client. */
export interface AdapterContext {
  /** `host:port` of every node, the client's own first. Empty where the adapter finds its own store. */
  endpoints: string[];
  /** The `host:port` to dial for each address by which the servers know each other, as a Redis sentinel tells them. */
  routes: Record<string, string>;
  /** The `--set` pairs. */
  options: Record<string, string>;
}

/** The default export of an adapter's module. It is called once for each client. */
export type AdapterFactory = (context: AdapterContext) => Store | Promise<Store>;
