/** Time, real or virtual. Workloads and faults read no other. */
export interface Clock {
  /** Milliseconds since the run began, monotonic. */
  now(): number;
  /** Resolves after `ms`, or as soon as `signal` aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** Calls back after `ms`, unless the function that it returns is called first. */
  after(this: void, ms: number, callback: () => void): () => void;
}
