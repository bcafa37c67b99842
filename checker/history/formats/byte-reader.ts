/** Reads a history's bytes, in pieces of any size. A piece may be overwritten once `push` has returned. */
export interface ByteReader {
  /** The line that it has reached. */
  readonly line: number;
  push(bytes: Buffer): void;
  end(): void;
}
