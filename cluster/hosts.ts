import type { Missing, Recipe } from '../adapters/backend.ts';
import { containers } from './containers/host.ts';
import type { Host } from './servers/host.ts';
import { namespaces } from './namespaces/host.ts';

/** In the order in which `auto` tries them. */
export const hosts: readonly Host[] = [namespaces, containers];

const spellMissing = ({ what, install }: Missing): string => `${what} (${install})`;

/** The first of the hosts that can run the recipe here. */
export async function chooseHost(
  candidates: readonly Host[],
  backend: string,
  recipe: Recipe,
  nodes: number,
): Promise<Host> {
  const lacks: string[] = [];
  for (const host of candidates) {
    const missing = await host.missing(recipe, nodes);
    if (missing.length === 0) return host;
    lacks.push(`the ${host.name} host needs ${missing.map(spellMissing).join(' and ')}`);
  }
  throw new Error(`cannot start ${backend} here: ${lacks.join('; ')}`);
}
