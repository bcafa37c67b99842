import type { z } from 'zod';
import type { AdapterFactory } from '../../adapters/contract.ts';
import type { ExternalRequest } from '../../cluster/external/access.ts';
import type { Plan } from '../execute/plan.ts';
import type { Script } from './scenario.ts';

/** What the user asked to run. Names are as typed, and not yet known to exist. */
export interface RunRequest extends ExternalRequest {
  /** `memory`, if absent and there is no adapter. */
  backend?: string;
  /** A user's adapter, in the place of the backend's client: the path of its module, or what that would export. */
  adapter?: string | AdapterFactory;
  /** Likewise, as a shell command that speaks the JSON Lines protocol. */
  adapterCommand?: string;
  /** The suite, if absent. */
  workload?: string;
  /** Every fault that applies, if absent. */
  nemesis?: readonly string[];
  settings: Readonly<Record<string, string>>;
  host: string;
  nodes?: number;
  /** The workload's own, or else the usual, if absent. */
  clients?: number;
  /** The workload's own, or else the usual, if absent. */
  durationSeconds?: number;
  bug?: string;
  seed: number;
  /** How many seeds to try, counting up from `seed`, or how often to run `plan`. */
  runs?: number;
  /** A saved run's plan, to run in place of the one that the seed would draw. */
  plan?: Plan;
  /** The file of a fixed schedule of faults, and what it says once it has been read. */
  scenario?: string;
  script?: Script;
  /** Keeps a simulated failure as it was found, with every violation and fault that it had. */
  unshrunk?: boolean;
  /** Shards count from 1. */
  shard?: { index: number; count: number };
  /** The file of accepted violations. */
  expect?: string;
  /** The folder in which each run gets a folder. */
  out: string;
}

export const anyOf = (choices: readonly (string | number)[]): string =>
  new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(choices.map(String));

export function named<Item extends { name: string }>(kind: string, items: readonly Item[], name: string): Item {
  const found = items.find((item) => item.name === name);
  if (!found) throw new Error(`there is no ${kind} "${name}"; choose ${anyOf(items.map((item) => item.name))}`);
  return found;
}

/** Those of the settings that one of the schemas knows. */
export function settingsFor(schemas: readonly z.ZodObject[], { settings }: RunRequest): Record<string, string> {
  const known = ([key]: [string, string]) => schemas.some(({ shape }) => Object.hasOwn(shape, key));
  return Object.fromEntries(Object.entries(settings).filter(known));
}

export function rejectUnknownSettings(schemas: readonly z.ZodObject[], { settings }: RunRequest): void {
  const known = [...new Set(schemas.flatMap(({ shape }) => Object.keys(shape)))];
  const unknown = Object.keys(settings).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new Error(`--set ${unknown} means nothing to this run; choose ${anyOf(known)}`);
}

export function parseSettings<Options>(schema: z.ZodType<Options>, { settings }: RunRequest): Options {
  const parsed = schema.safeParse(settings);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  const key = String(path[0]);
  throw new Error(`--set ${key}=${settings[key]} will not do: ${message}`);
}

/** Whether the request makes one run, whose folder then stands alone. */
export const isSingle = ({ workload, scenario, runs = 1, shard }: RunRequest): boolean =>
  (workload ?? scenario) !== undefined && runs === 1 && shard === undefined;
