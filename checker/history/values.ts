import type { Value } from './history.ts';

export function isList(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value);
}

export function isPair(value: Value | undefined): value is readonly [Value, Value] {
  return isList(value) && value.length === 2;
}

/** A value's named fields, of which a scalar has none. */
export function fieldsOf(value: Value): { readonly [field: string]: Value | undefined } {
  return typeof value === 'object' && value !== null ? (value as Record<string, Value>) : {};
}

/** Text that two values share exactly when they are equal: 42 is 42.0 and 42n, and the order of fields is nothing. */
export function canonical(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'number') return String(Number.isInteger(value) ? BigInt(value) : value);
  if (typeof value === 'bigint' || typeof value === 'boolean' || value === null || value === undefined) {
    return String(value);
  }
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  if (value instanceof Set) return `#{${[...value].map(canonical).sort().join(',')}}`;
  if (value instanceof Map) return `Map{${[...value].map(canonical).sort().join(',')}}`;
  // Anything else may hide what tells it from another, and two states taken for one give a wrong verdict.
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype !== Object.prototype && prototype !== null) {
    throw new TypeError('only plain data, Maps and Sets can be compared: give the model a `fingerprint`');
  }
  const fields = Object.entries(value).map(([name, field]) => `${JSON.stringify(name)}:${canonical(field)}`);
  return `{${fields.sort().join(',')}}`;
}

export function equal(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (typeof a === 'number' && typeof b === 'number' && !Number.isNaN(a)) return false;
  if (typeof a === 'string' || typeof b === 'string' || a === null || b === null) return false;
  return canonical(a) === canonical(b);
}

/** A value as a sentence shows it. */
export function shown(value: unknown, width = 60): string {
  const text = canonical(value);
  return text.length <= width ? text : `${text.slice(0, width / 2)}…${text.slice(-width / 2)}`;
}

/** Numbers values from 0, equal ones alike. */
export class Numbering {
  readonly values: Value[] = [];
  /** An array is much faster than a Map, and most histories write small integers. */
  private small = new Int32Array(16);
  private readonly simple = new Map<Value, number>();
  private readonly compound = new Map<Value, number>();

  of(value: Value): number {
    if (typeof value === 'number' && (value | 0) === value && value >= 0) {
      return value < this.small.length && this.small[value] !== 0 ? this.small[value] - 1 : this.ofInteger(value);
    }
    if (typeof value === 'bigint' && Number.isSafeInteger(Number(value))) return this.of(Number(value));
    const simple =
      typeof value === 'number'
        ? Math.abs(value) <= Number.MAX_SAFE_INTEGER
        : value === null || typeof value === 'string' || typeof value === 'boolean';
    return simple ? this.lookUp(this.simple, value, value) : this.lookUp(this.compound, canonical(value), value);
  }

  /** The array grows only while the integers are dense; the others go in the Map. */
  private ofInteger(value: number): number {
    if (value >= this.small.length) {
      if (value > 8 * this.values.length + 64) return this.lookUp(this.simple, value, value);
      const grown = new Int32Array(2 * value);
      grown.set(this.small);
      this.small = grown;
    }
    const number = this.simple.get(value) ?? this.values.push(value) - 1;
    this.small[value] = number + 1;
    return number;
  }

  private lookUp(numbers: Map<Value, number>, name: Value, value: Value): number {
    let number = numbers.get(name);
    if (number === undefined) numbers.set(name, (number = this.values.push(value) - 1));
    return number;
  }
}
