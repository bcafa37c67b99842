import type { Value } from './history.ts';

/** JSON that also spells big integers. */
export function spell(value: Value): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value === null || typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return `[${value.map(spell).join(', ')}]`;
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${spell(field)}`);
  return `{${fields.join(', ')}}`;
}

/** A name, such as a key or an error: bare if it is a string. */
export const bare = (value: Value): string => (typeof value === 'string' ? value : spell(value));
