import { isDeepStrictEqual } from 'node:util';
import type { AnyModel } from '../model.ts';

export function mix(hash: number, more: number): number {
  const mixed = Math.imul(hash ^ more, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function hashOfText(text: string): number {
  let hash = text.length;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
}

/** An array may have named fields too. */
const isPlainList = (data: unknown): data is unknown[] =>
  Array.isArray(data) && Object.values(data).length === data.length;

/** Most states are lists, which a loop compares several times as fast as Node does. */
function sameData(a: unknown, b: unknown): boolean {
  if (!isPlainList(a) || !isPlainList(b)) return isDeepStrictEqual(a, b);
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (!Object.is(a[at], b[at]) && !sameData(a[at], b[at])) return false;
  return true;
}

/** Tells which states of a model are the same: by its own means, by its `fingerprint`, or else as data. */
export class StateComparison {
  /** Whether a state held a Map or a Set, whose order is ignored unless `ordered` is set. */
  metCollection = false;

  constructor(
    private readonly model: Pick<AnyModel, 'fingerprint' | 'identity'>,
    private readonly ordered = false,
  ) {}

  /** What stands for the state in `hash` and `same`. */
  keyOf(state: unknown): unknown {
    return this.model.fingerprint && !this.model.identity ? this.model.fingerprint(state) : state;
  }

  hash(key: unknown): number {
    return this.model.identity ? this.model.identity.hash(key) : this.hashOfData(key);
  }

  /** For keys with equal hashes. */
  same(a: unknown, b: unknown): boolean {
    if (a === b) return true;
    return this.model.identity ? this.model.identity.same(a, b) : sameData(a, b);
  }

  private hashOfData(data: unknown): number {
    if (typeof data === 'number' && (data | 0) === data) return data;
    if (typeof data === 'string') return hashOfText(data);
    if (typeof data === 'boolean') return data ? 3 : 5;
    if (typeof data === 'number' || typeof data === 'bigint') return hashOfText(String(data));
    if (data === null || data === undefined) return 7;
    let hash = 11;
    if (Array.isArray(data)) {
      for (let at = 0; at < data.length; at++) {
        const item: unknown = data[at];
        hash = mix(hash, typeof item === 'number' && (item | 0) === item ? item : this.hashOfData(item)) + 1;
      }
      return hash | 0;
    }
    if (data instanceof Map || data instanceof Set) {
      this.metCollection = true;
      for (const member of data) hash = ((this.ordered ? mix(hash, 1) : hash) + mix(13, this.hashOfData(member))) | 0;
      return hash;
    }
    // Anything else may hide what tells it from another, and two states taken for one give a wrong verdict.
    const prototype: unknown = Object.getPrototypeOf(data);
    if (prototype !== Object.prototype && prototype !== null) {
      throw new TypeError('only plain data, Maps and Sets can be compared: give the model a `fingerprint`');
    }
    for (const [name, field] of Object.entries(data)) hash = (hash + mix(hashOfText(name), this.hashOfData(field))) | 0;
    return hash;
  }
}

/** Numbers states from 1, those that are the same alike. */
export class StateNumbering {
  readonly states: unknown[] = [undefined];
  private readonly keys: unknown[] = [undefined];
  /** A hash table with open addressing, of pairs: a hash, and a state's number or 0. */
  private table = new Int32Array(1024);

  constructor(private readonly comparison: StateComparison) {}

  of(state: unknown): number {
    const { comparison, keys, table } = this;
    const key = comparison.keyOf(state);
    const hash = mix(comparison.hash(key), 1);
    let at = hash << 1;
    for (; table[(at &= table.length - 1) + 1] !== 0; at += 2) {
      if (table[at] === hash && comparison.same(keys[table[at + 1]], key)) return table[at + 1];
    }
    table[at] = hash;
    table[at + 1] = keys.push(key) - 1;
    if (4 * keys.length > table.length) this.grow();
    return this.states.push(state) - 1;
  }

  private grow(): void {
    const old = this.table;
    const table = (this.table = new Int32Array(4 * old.length));
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let at = old[from] << 1;
      while (table[(at &= table.length - 1) + 1] !== 0) at += 2;
      table[at] = old[from];
      table[at + 1] = old[from + 1];
    }
  }
}
