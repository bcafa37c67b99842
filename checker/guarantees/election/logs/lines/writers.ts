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
  /** The name without the process, if a known field gave one. */
  host?: string;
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
  const valuesOf = (names: readonly string[]) => names.map((name) => fields.get(name)).join('/');
  const chosen = fieldsWithRole(fields, given, 'who');
  if (chosen.length > 0 || fields.size === 0 || isAboutPods(text, fields))
    return { by: chosen.join(' '), name: valuesOf(chosen) };
  const [writer, process] = [writerFields, processFields].map((names) =>
    names.filter((name) => fields.get(name) && !isGiven(name, given)).slice(0, 1),
  );
  if (process.length === 0) return { by: writer.join(), name: valuesOf(writer) };
  const host = valuesOf(writer) || source.name;
  return { by: [...writer, ...process].join(' '), name: `${host}/${valuesOf(process)}`, host };
}

/** The name of a file without what rotation adds to it, as in `app.log.1`, and without its stream, as in `app.err`. */
export const sourceName = (file: string): string =>
  file === '-'
    ? 'standard input'
    : file
        .replace(/\.gz$/, '')
        .replace(/(?<=\.log)[.-][\d._T-]+$/, '')
        .replace(/(?<=.)[._-](std)?(out|err)(?=(\.log)?$)/, '');

function advice(by: string): string {
  if (by === group) return `give every pattern a group ${group}`;
  const fields = by.split(' ');
  return `give every pattern a group ${group}, or choose with --columns who=${fields.join(',who=')} or ignore=${fields.at(-1)}`;
}

/** A process that only works may be a rival whose win is missing, or a child of the leader on its host. */
function refuseChildren(writers: readonly Writer[]): void {
  const hosts = new Set(writers.flatMap(({ host, hasTerms }) => (hasTerms && host) || []));
  const child = writers.find(({ host = '', hasTerms }) => !hasTerms && hosts.has(host));
  if (!child) return;
  throw new Error(
    `${shown(child.name)} works on ${placeOf(child.first)} and never wins, so it may be a rival or a child of the leader; ${advice(child.by)}`,
  );
}

/** A pod is one node, since a sidecar may campaign for it, unless several of its containers do. */
function sourceNames(writers: readonly Writer[]): (source: Source) => string {
  const podOf = ({ name }: Source) => name.split('/')[0];
  const campaigners = new Map<string, Set<Source>>();
  for (const { source, hasTerms } of writers)
    if (hasTerms) slot(campaigners, podOf(source), () => new Set()).add(source);
  return (source) =>
    source.isContainer && (campaigners.get(podOf(source))?.size ?? 0) < 2 ? podOf(source) : source.name;
}

/**
 * A field names the writer if all lines of the source have it. One that only some have may be what they are about.
 * An empty name stands for the source's.
 */
function namesInSource(writers: readonly Writer[], isDoubtful: (by: string) => boolean): string[] {
  const [first] = writers;
  const isNamed = (writer: Writer) => writer.hasTerms || writer.by === group;
  const telling = writers.some(({ hasTerms }) => hasTerms) ? writers.filter(isNamed) : writers;
  const other = writers.find(({ by }) => by !== first.by);
  if (!other) {
    if (writers.length === 1 || !isDoubtful(first.by)) return writers.map(({ name }) => name);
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
    return writers.map(() => only?.name ?? '');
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

  const nameOf = sourceNames(writers);
  const nodes = new Map<Writer, string>();
  const pods = new Map<string, Set<string>>();
  for (const [source, some] of bySource) {
    refuseChildren(some);
    for (const [at, name] of namesInSource(some, isDoubtful).entries()) {
      nodes.set(some[at], name || nameOf(source));
      if (name && source.isContainer && some[at].by !== group) slot(pods, name, () => new Set()).add(nameOf(source));
    }
  }
  // Two pods are two nodes, also on one host.
  for (const [writer, name] of nodes)
    if ((pods.get(name)?.size ?? 0) > 1) nodes.set(writer, `${name}/${nameOf(writer.source)}`);
  return nodes;
}
