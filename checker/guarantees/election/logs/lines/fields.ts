/** The named values of a line, by their names in lower case. Those of a nested object are named like `host.name`. */
export type LineFields = ReadonlyMap<string, string>;

export const messageFields = ['msg', 'message', '@message', '@m', '@mt'];

const deepest = 3;
const pair = /(?:^|[\s,[(])([\w.@/-]{1,100})=(?:"((?:[^"\\]|\\.){0,2000})"|([^\s"]*))/g;
const syslogHeader = /^(?:[A-Z][a-z]{2} [ \d]\d |\d{4}-\d\d-\d\dT)\d\d:\S+ (\S+) [^\s:[]+\[(\d+)\]: /;

/** The object that a text is, if it is JSON. */
export function objectIn(text: string): Record<string, unknown> | undefined {
  if (!text.trimEnd().endsWith('}')) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function addFields(fields: Map<string, string>, object: object, prefix: string, depth: number): void {
  for (const [name, value] of Object.entries(object)) {
    const path = prefix + name.toLowerCase();
    if (typeof value !== 'object') fields.set(path, String(value));
    else if (value && !Array.isArray(value) && depth < deepest) addFields(fields, value, `${path}.`, depth + 1);
  }
}

/** The fields of a line of JSON or logfmt, and those that follow or begin plain text, as zap's and syslog's do.
 * `wrapper` is the JSON that the line came in. */
export function fieldsOfLine(text: string, wrapper?: object): LineFields {
  const fields = new Map<string, string>();
  if (wrapper) addFields(fields, { ...wrapper, log: null, stream: null }, '', 1);
  const [, host, pid] = syslogHeader.exec(text) ?? [];
  if (host) fields.set('host', host).set('pid', pid);
  const brace = text.indexOf('{');
  const object = brace < 0 ? undefined : objectIn(text.slice(brace));
  if (object) addFields(fields, object, '', 1);
  else if (text.includes('=')) {
    for (const [, name, quoted, bare] of text.matchAll(pair))
      fields.set(name.toLowerCase(), quoted ?? bare.replace(/[,;)\]]+$/, ''));
  }
  return fields;
}

/** Whether the line is fields and nothing else. */
export const isStructured = (text: string): boolean => /^\s*(\{|[\w.@/-]+=)/.test(text);
