// What is saved has `${FENCEPOST_SECRET_NAME}` in the place of each secret, and the environment fills that in again.
import { findSecrets, type Found, inCapitals, isDistinct, isSecret, placeholder } from './find.ts';

/** By the environment variable that stands for each. */
export type Secrets = Record<string, string>;
type Environment = Readonly<Record<string, string | undefined>>;

const prefix = 'FENCEPOST_SECRET_';
/** Each is looked for in every text, so the work grows with the square of their number. */
const mostSecrets = 100;

/** Copies plain data with each text changed. `name` is the text's key, or in a list of arguments the flag before it. */
export function mapTexts<Data>(data: Data, change: (text: string, name: string) => string, name = ''): Data {
  if (typeof data === 'string') return change(data, name) as Data;
  if (typeof data !== 'object' || data === null) return data;
  if (Array.isArray(data)) {
    const nameAt = (at: number) => (/^--[\w-]+$/.test(String(data[at - 1])) ? (data[at - 1] as string) : name);
    return data.map((item: unknown, at) => mapTexts(item, change, nameAt(at))) as Data;
  }
  // These belong to the option that a backend file declares with them.
  const nameOf = (key: string) => (key === 'default' || key === 'values' ? name : key);
  return Object.fromEntries(
    Object.entries(data).map(([key, item]) => [key, mapTexts(item, change, nameOf(key))]),
  ) as Data;
}

function secretsOf(text: string, given: string): Required<Found>[] {
  const [pair = '', name = given] = (given === '--set' && /^([^=]+)=/.exec(text)) || [];
  const found = isSecret(name, text.slice(pair.length))
    ? [{ start: pair.length, end: text.length }]
    : findSecrets(text);
  // A command may hold several secrets, so its own name says little.
  return found
    .filter(({ start, end }) => text.slice(start, end).search(placeholder) < 0)
    .map((one: Found) => ({
      ...one,
      name: one.name ?? (/\s/.test(text) && one.start > pair.length ? 'password' : name),
    }));
}

/** The secrets that the environment holds, such as `PGPASSWORD` or the password in `DATABASE_URL`. */
export const secretsInEnvironment = (environment: Environment): [name: string, secret: string][] =>
  Object.entries(environment).flatMap(([name, text = '']) => {
    const found = /^FENCEPOST_(SECRET_|PASSWORD$)/.test(name)
      ? [{ start: 0, end: text.length }]
      : secretsOf(text, name);
    return found.map(({ start, end }): [string, string] => [name, text.slice(start, end)]);
  });

const variableFor = (name: string, copy: number): string =>
  `${prefix}${inCapitals(name).replace(/^FENCEPOST_(SECRET_)?/, '') || 'VALUE'}${copy > 1 ? `_${copy}` : ''}`;

/** The variables that the placeholders in some data name. */
export const variablesIn = (data: unknown): string[] => [
  ...new Set([...JSON.stringify(data).matchAll(placeholder)].map(([, variable]) => variable)),
];

/**
 * Replaces each secret in plain data by a placeholder, and returns the secrets too. A distinct secret is also replaced
 * where nothing marks it as one, and so is one that `environment` holds.
 */
export function withoutSecrets<Data>(data: Data, environment: Environment = {}): { data: Data; secrets: Secrets } {
  const secrets: Secrets = {};
  const taken = new Set(variablesIn(data));
  const variables = new Map<string, string>();
  function placeholderFor(secret: string, name: string): string {
    for (let copy = 1; !variables.has(secret); copy++) {
      const variable = variableFor(name, copy);
      if (taken.has(variable)) continue;
      if (variables.size === mostSecrets)
        throw new Error(`there are more than ${mostSecrets} secrets, which is the limit`);
      taken.add(variable);
      variables.set(secret, variable);
      secrets[variable] = secret;
    }
    return `\${${variables.get(secret)}}`;
  }

  const marked = mapTexts(data, (text, given) => {
    let [done, reached] = ['', 0];
    for (const { start, end, name } of secretsOf(text, given)) {
      done += text.slice(reached, start) + placeholderFor(text.slice(start, end), name);
      reached = end;
    }
    return done + text.slice(reached);
  });
  const distinct = [...Object.entries(secrets), ...secretsInEnvironment(environment)]
    .filter(([, secret]) => isDistinct(secret))
    .sort(([, a], [, b]) => b.length - a.length);
  function unmarked(text: string): string {
    const [name, secret] = distinct.find(([, one]) => text.includes(one)) ?? [];
    return secret ? text.split(secret).map(unmarked).join(placeholderFor(secret, name!)) : text;
  }
  const besidePlaceholders = (text: string): string =>
    text.split(placeholder).reduce((done, part, at) => done + (at % 2 ? `\${${part}}` : unmarked(part)), '');
  return { data: mapTexts(marked, besidePlaceholders), secrets };
}

/** Puts the secrets back. Throws, with a message for the user, if `environment` lacks one. */
export function withSecrets<Data>(data: Data, environment: Environment): Data {
  const missing = variablesIn(data).filter((variable) => variable.startsWith(prefix) && !environment[variable]);
  if (missing.length > 0) {
    throw new Error(`secrets are not saved with a run, so set ${missing.join(', ')} in the environment`);
  }
  const filled = (whole: string, variable: string) => (variable.startsWith(prefix) ? environment[variable]! : whole);
  return mapTexts(data, (text) => text.replace(placeholder, filled));
}
