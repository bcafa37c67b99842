// Who wrote a line: a group `(?<who>…)`, a known field, kubectl's prefix, or else the file's name.
import { shown } from '../../../../history/values.ts';
import { slot } from '../../../../slot.ts';
import { isGiven, type ColumnNames } from '../columns.ts';
import { placeOf, type LogPlace } from '../terms.ts';
import type { LineFields } from './fields.ts';

/** A file with those that were rotated from it, or a container in the output of kubectl. */
export interface Source {
  name: string;
  isContainer: boolean;
}

/** How a line names its writer. Both are empty if it does not. */
export interface Naming {
  /** The names of the fields, or `group`. */
  by: string;
  name: string;
}

/** The lines of one source that name their writer alike. */
export interface Writer extends Naming {
  source: Source;
  first: LogPlace;
  /** Whether it has other lines than those of work. */
  hasTerms: boolean;
}

export const group = '(?<who>…)';

/** The first of these that a line has counts. `leader` and `holder` are not among them, since they may be another node. */
const writerFields = (
  'who pod pod_name podname pod.name kubernetes.pod_name kubernetes.pod.name k8s.pod.name identity instance ' +
  'instance_id replica member hostname host host.name _hostname node node_name nodename node_id nodeid'
).split(' ');
const processFields = ['pid', '_pid', 'process.pid'];

export const fieldsWithRole = (fields: LineFields, given: ColumnNames, role: string): string[] =>
  given.length === 0 ? [] : [...fields.keys()].filter((name) => isGiven(name, given, role));

/** In klog and in the objects that Kubernetes logs, `pod` and `node` are what the line is about. */
const isAboutPods = (text: string, fields: LineFields): boolean =>
  /^[IWEF]\d{4} /.test(text) || fields.has('pod.namespace');

export function namingOf(text: string, fields: LineFields, given: ColumnNames, source: Source): Naming {
  const firstOf = (names: readonly string[]) => names.find((name) => fields.get(name) && !isGiven(name, given)) ?? [];
  const chosen = fieldsWithRole(fields, given, 'who');
  const guesses = chosen.length === 0 && fields.size > 0 && !isAboutPods(text, fields);
  const [host, process] = [guesses ? [firstOf(writerFields)].flat() : chosen, guesses ? firstOf(processFields) : []];
  const names = host.concat(process);
  const name = names.map((field) => fields.get(field)).join('/');
  return { by: names.join(' '), name: name && host.length === 0 ? `${source.name}/${name}` : name };
}

/** The name of a file without what rotation adds to it, as in `app.log.1` and `app.log-20260301.gz`. */
export const sourceName = (file: string): string =>
  file === '-' ? 'standard input' : file.replace(/\.gz$/, '').replace(/(?<=\.log)[.-][\d._T-]+$/, '');

const advice = (field: string): string =>
  field === group
    ? `give every pattern a group ${group}`
    : `give every pattern a group ${group}, or choose with --columns who=${field} or ignore=${field}`;

/** A field names the writer if all lines of the source have it. One that only some have may be what they are about. */
function namesInSource(writers: readonly Writer[], isDoubtful: (by: string) => boolean): string[] {
  const [first] = writers;
  const isNamed = (writer: Writer) => writer.hasTerms || writer.by === group;
  const telling = writers.some(({ hasTerms }) => hasTerms) ? writers.filter(isNamed) : writers;
  const other = writers.find(({ by }) => by !== first.by);
  if (!other) {
    if (writers.length === 1 || !isDoubtful(first.by)) return writers.map(({ name, source }) => name || source.name);
    throw new Error(
      `the field ${shown(first.by)} on ${placeOf(first.first)} may say who wrote the line, or what it is about; ${advice(first.by)}`,
    );
  }
  const ways = new Map<string, Writer[]>();
  for (const writer of telling) slot(ways, writer.by, () => []);
  for (const writer of writers) ways.get(writer.by)?.push(writer);
  const several = [...ways.values()].find((some) => some.length > 1);
  if (!several) {
    const [only] = ways.get(group) ?? (telling.length === 1 ? telling : []);
    return writers.map(({ source }) => only?.name || source.name);
  }
  const [one, another] = several;
  const unlike = writers.find(({ by }) => by !== one.by)!;
  throw new Error(
    `${placeOf(unlike.first)} does not say whether ${shown(one.name)} or ${shown(another.name)} wrote it; ${advice(one.by)}`,
  );
}

/** The node of each writer. Throws where that could be read in two ways. */
export function nodesOf(writers: readonly Writer[], given: ColumnNames): Map<Writer, string> {
  const bySource = new Map<Source, Writer[]>();
  for (const writer of writers) slot(bySource, writer.source, () => []).push(writer);
  const trusted = new Set([group, ...writers.flatMap(({ by, hasTerms }) => (hasTerms ? by : []))]);
  const isDoubtful = (by: string) =>
    bySource.size > 1 && !trusted.has(by) && !by.includes('pid') && !given.some(([role]) => role === 'who');

  const nodes = new Map<Writer, string>();
  const containers = new Map<string, Set<Source>>();
  for (const [source, some] of bySource) {
    for (const [at, name] of namesInSource(some, isDoubtful).entries()) {
      nodes.set(some[at], name);
      if (source.isContainer && some[at].by !== group) slot(containers, name, () => new Set()).add(source);
    }
  }
  // Two containers are two processes, also on one host.
  for (const [writer, name] of nodes)
    if ((containers.get(name)?.size ?? 0) > 1) nodes.set(writer, `${name}/${writer.source.name}`);
  return nodes;
}
