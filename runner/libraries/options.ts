import { z } from 'zod';
import { backends } from '../../adapters/backends.ts';
import { BadSetting, parseSettings, type Settings } from '../spec/settings.ts';
import { labelOf, type Library, type Release } from './manifest.ts';

function valueSchema(
  { values, default: usual }: Library['options'][string],
  clients: number,
): z.ZodType<string, string> {
  if (Array.isArray(values)) return z.enum(values);
  const oneThat = (fits: (text: string) => boolean, problem: string) =>
    z.string().refine((text) => text === usual || fits(text), problem);
  if (values === 'number')
    return oneThat((text) => /^\d{1,9}$/.test(text), 'it must be a whole number').meta({ type: 'integer' });
  const names = Array.from({ length: clients }, (_, nth) => `c${nth}`);
  return oneThat((text) => names.includes(text), `it must be a client, from c0 to ${names.at(-1)}`);
}

/** The schema of a library's own `--set` keys, in a run with so many clients. */
export function optionsOf({ options, run }: Library, clients = run.clients): z.ZodObject & z.ZodType<Settings> {
  const shape = Object.entries(options).map(
    ([key, option]) =>
      [key, valueSchema(option, clients).default(option.default).describe(option.description)] as const,
  );
  return z.object(Object.fromEntries(shape));
}

/** The settings that a release runs with unless the user gives others. Its backend's keys mean nothing to another. */
export function usualSettings({ library, only }: Release, backend = library.run.backend): Settings {
  const left = backends.find(({ name }) => name === library.run.backend && name !== backend);
  const set = Object.entries(library.run.set).filter(([key]) => !left?.options.shape[key]);
  const options = Object.entries(library.options).map(([key, option]) => [key, only[key] ?? option.default]);
  return Object.fromEntries([...set, ...options]);
}

/** Throws at a setting that the adapter would ignore, or cannot work with. */
export function rejectUnusableSettings(release: Release, settings: Settings, clients: number): void {
  const { library, only } = release;
  parseSettings(optionsOf(library, clients), settings);
  for (const [key, value] of Object.entries(settings)) {
    const refusal = (problem: string) => new BadSetting(`--set ${key}=${value}: ${problem}`, key, `${key}: ${problem}`);
    if (Object.hasOwn(only, key) && value !== only[key]) {
      throw refusal(`the adapter of ${labelOf(release)} runs only with ${key}=${only[key]}`);
    }
    if (!Object.hasOwn(library.options, key) || value === library.options[key].default) continue;
    const unmet = Object.entries(library.options[key].needs).find(([other, needed]) => settings[other] !== needed);
    if (unmet) throw refusal(`it has an effect only with ${unmet.join('=')}`);
  }
}
