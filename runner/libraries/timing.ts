import { z } from 'zod';
import { duration } from '../../checker/history/duration.ts';
import type { ClientSpec } from '../../clients/spec.ts';
import { milliseconds, parseSettings, type Settings } from '../spec/settings.ts';
import type { Library } from './manifest.ts';

/** A run lasts for dozens of TTLs, so a longer one is scaled down to this. */
const longestTtlMs = 15_000;

/** The TTL that a library runs at unless the user gives one. A lock without a TTL still needs one, to pace the run. */
export const usualTtlMs = ({ ttl }: Library): number => Math.min(ttl?.ms ?? 1000, longestTtlMs);

/** The settings that keep their proportion to the TTL, as far as `settings` have what they need. */
export function proportionalSettings(library: Library, settings: Settings): Settings {
  const { 'ttl-ms': ttlMs } = parseSettings(z.object({ 'ttl-ms': milliseconds }), settings);
  const applying = Object.entries(library['in-ttls']).filter(([, { needs }]) =>
    Object.entries(needs).every(([key, value]) => settings[key] === value),
  );
  return Object.fromEntries(applying.map(([key, { ttls }]) => [key, String(Math.round(ttls * ttlMs))]));
}

/** Tells the reader of a result which libraries did not run at their own TTL. */
export function remarksOnTtl(clients: readonly ClientSpec[], ttlMs: number): string[] {
  const remarks = clients.flatMap(({ code }) => {
    if (code.kind !== 'library' || code.ownTtlMs === undefined || code.ownTtlMs === ttlMs) return [];
    const [own, used] = [code.ownTtlMs, ttlMs].map((ms) => duration(ms * 1e6));
    return `The TTL of ${code.name} was scaled ${ttlMs < code.ownTtlMs ? 'down' : 'up'} from its own ${own} to ${used}.`;
  });
  return [...new Set(remarks)];
}
