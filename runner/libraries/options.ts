import { z } from 'zod';
import { backends } from '../../adapters/backends.ts';
import { isBefore } from '../../adapters/programs.ts';
import { BadSetting, milliseconds, parseSettings, type Settings } from '../spec/settings.ts';
import { labelOf, type Library, type Release } from './manifest.ts';
import { proportionalSettings, usualTtlMs } from './timing.ts';

/** The settings of `election` that say who may hold a key, as they are for a plain lock. */
const plainLock: Settings = { permits: '1', modes: 'exclusive', reentrant: 'off' };

function valueSchema({ values, default: usual }: Library['options'][string]): z.ZodType<string, string> {
  if (Array.isArray(values)) return z.enum(values);
  const fits = (text: string): boolean => text === usual || /^\d{1,9}$/.test(text);
  return z.string().refine(fits, 'it must be a whole number').meta({ type: 'integer' });
}

/** The schema of a library's own `--set` keys. */
export function optionsOf({ options }: Library): z.ZodObject & z.ZodType<Settings> {
  const shape = Object.entries(options).map(
    ([key, option]) => [key, valueSchema(option).default(option.default).describe(option.description)] as const,
  );
  return z.object(Object.fromEntries(shape));
}

const recipeIn = ({ recipes }: Library, { recipe }: Settings): Library['recipes'][string] | undefined =>
  Object.hasOwn(recipes, recipe) ? recipes[recipe] : undefined;

/**
 * The settings that a release runs with, as far as the user has not `given` others. They follow from the recipe and
 * the TTL that the user chose. Its backend's keys mean nothing to another backend.
 */
export function usualSettings(
  { library, only }: Release,
  given: Settings = {},
  backend = library.run.backend,
): Settings {
  const left = backends.find(({ name }) => name === library.run.backend && name !== backend);
  const set = Object.entries(library.run.set).filter(([key]) => !left?.options.shape[key]);
  const options = Object.entries(library.options).map(([key, option]) => [key, only[key] ?? option.default]);
  const general: Settings = Object.fromEntries([['ttl-ms', String(usualTtlMs(library))], ...set, ...options]);
  const recipe = recipeIn(library, { ...general, ...given });
  const implied = Object.entries({ ...recipe?.set, ...recipe?.only }).map(([key, value]) => [key, only[key] ?? value]);
  const usual: Settings = { ...general, ...Object.fromEntries(implied) };
  return { ...usual, ...proportionalSettings(library, { ...usual, ...given }) };
}

/** Why the adapter would ignore a setting, or cannot work with it. */
function problemWith(key: string, release: Release, settings: Settings): string | undefined {
  const { library } = release;
  const [value, recipe] = [settings[key], recipeIn(library, settings)];
  const only = { ...release.only, ...recipe?.only };
  if (Object.hasOwn(only, key) && value !== only[key]) {
    const user = Object.hasOwn(release.only, key) ? `the adapter of ${labelOf(release)}` : `recipe=${settings.recipe}`;
    return `${user} runs only with ${key}=${only[key]}`;
  }
  if (key === 'recipe' && recipe?.since && isBefore(release.version, recipe.since))
    return `${recipe.description} came with ${library.name} ${recipe.since}`;
  if (Object.hasOwn(plainLock, key) && value !== plainLock[key] && !recipe?.set[key]) {
    const able = Object.keys(library.recipes).filter((name) => library.recipes[name].set[key]);
    if (able.length === 0) return `the adapter of ${library.name} has no such lock`;
    return `it needs ${able.map((name) => `recipe=${name}`).join(' or ')}`;
  }
  if (!Object.hasOwn(library.options, key) || value === library.options[key].default) return undefined;
  const unmet = Object.entries(library.options[key].needs).find(([other, needed]) => settings[other] !== needed);
  return unmet && `it has an effect only with ${unmet.join('=')}`;
}

/** Throws at a setting that the adapter would ignore, or cannot work with. */
export function rejectUnusableSettings(release: Release, settings: Settings): void {
  parseSettings(optionsOf(release.library), settings);
  parseSettings(z.object({ 'base-ttl-ms': milliseconds.optional() }), settings);
  for (const [key, value] of Object.entries(settings)) {
    const problem = problemWith(key, release, settings);
    if (problem) throw new BadSetting(`--set ${key}=${value}: ${problem}`, key, `${key}: ${problem}`);
  }
}
