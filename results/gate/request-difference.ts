import type { SuiteRecord } from '../store/run-record.ts';

type Asked = Pick<SuiteRecord, 'request' | 'shard'>;

/** What a suite asked for, by name. A list, such as that of its runs, stays a list. */
function choicesOf({ request, shard }: Asked): Map<string, unknown> {
  const { settings = {}, ...others } = JSON.parse(request) as { settings?: object };
  const options = Object.entries(settings).map(([key, value]) => [`--set ${key}`, value] as const);
  return new Map<string, unknown>([...Object.entries(others), ...options, ['the number of shards', shard.count]]);
}

/** Of a list, the first entry that the other lacks. */
function distinctPart(value: unknown, other: unknown): string {
  if (value === undefined || value === null) return 'not given';
  if (!Array.isArray(value)) return typeof value === 'string' ? value : JSON.stringify(value);
  const own = value.filter((entry) => !(Array.isArray(other) && other.includes(entry)));
  return own.length === 0 ? `a list of ${value.length}` : `"${own[0]}"${value.length > 1 ? ' among others' : ''}`;
}

/** What sets one suite's request apart from another's, such as `--set ttl-ms is 2000 there and 1000 here`. */
export function differencesOf(one: Asked, from: Asked): string[] {
  const [own, others] = [choicesOf(one), choicesOf(from)];
  return [...new Set([...own.keys(), ...others.keys()])].flatMap((name) => {
    const [value, other] = [own.get(name), others.get(name)];
    if (JSON.stringify(value) === JSON.stringify(other)) return [];
    return `${name} is ${distinctPart(value, other)} there and ${distinctPart(other, value)} here`;
  });
}
