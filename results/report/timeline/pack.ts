import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Operation } from '../../../checker/history/history.ts';
import { printable } from '../../render/printable.ts';
import { count, number } from '../../render/wording.ts';
import { type Axis, rowOf } from './axis.ts';
import type { Clients } from './clients.ts';
import { emptyColumns, outcomes, packColumns } from './columns.ts';
import type { Keys } from './keys.ts';
import { operationText } from './operation-text.ts';

/** Gzipped, in base64. */
export const packed = async (data: string | Uint8Array): Promise<string> =>
  (await promisify(gzip)(data, { level: 4 })).toString('base64');

export interface PackedTimeline {
  columns: string;
  /** A line for each operation. */
  texts: string;
  sampled: boolean;
  omissions: string[];
}

export interface TimelineSource {
  operations: readonly Operation[];
  axis: Axis;
  clients: Clients;
  keys: Keys;
  /** The call indexes that a violation or a finding names. They are never left out or cut. */
  named: ReadonlySet<number>;
  /** For each key that passed, the call indexes of the order that the checker verified. */
  orders: Iterable<readonly number[]>;
  /** How many operations this history may add to the page. */
  allowance: number;
}

const longestText = 240;
/** A longer text loses its middle, since values often differ only at the end. */
const endKept = 40;
const textBytesPerOperation = 10;
const textBytesAnyway = 200_000;
/** How many neighbours the named operations keep in all, in a history that must be thinned. */
const neighbours = 4000;

export async function packTimeline(source: TimelineSource): Promise<PackedTimeline> {
  const { operations, axis, clients, keys, named, orders, allowance } = source;
  const omissions: string[] = [];
  const near = new Set<Operation>();
  const reach = Math.floor(neighbours / 2 / named.size);
  for (const call of named) {
    const row = rowOf(operations, call);
    for (const operation of operations.slice(Math.max(0, row - reach), row + reach + 1)) near.add(operation);
  }

  let kept = operations;
  if (operations.length > allowance) {
    // A fixed stride could fall in step with the order in which clients call, and show only some of them.
    const golden = (Math.sqrt(5) - 1) / 2;
    kept = operations.filter(
      (operation, row) => (row * golden) % 1 < allowance / operations.length || near.has(operation),
    );
    omissions.push(
      `The timeline shows an even sample of ${number(kept.length)} of the ${count(operations.length, 'operation')}, and all in and around each violation.`,
    );
  }

  const ranks = new Uint32Array((operations.at(-1)?.call ?? 0) + 1);
  for (const order of orders) order.forEach((call, place) => (ranks[call] = place + 1));
  const columns = emptyColumns(kept.length);
  kept.forEach((operation, row) => {
    const start = Math.round((axis.start(operation) - axis.whole.from) / axis.grain);
    columns.call[row] = operation.call;
    columns.lineOffset[row] = operation.line - operation.call;
    columns.start[row] = start;
    columns.length[row] = Math.round((axis.end(operation) - axis.whole.from) / axis.grain) - start;
    columns.client[row] = clients.numbers.get(operation.process)!;
    columns.key[row] = keys.numberOf(operation.key);
    columns.outcome[row] = outcomes.indexOf(operation.outcome);
    columns.rank[row] = ranks[operation.call];
  });
  const packing = packed(packColumns(columns));

  let cut = 0;
  const lines = kept.map((operation) => {
    const text = operationText(operation);
    if (text.length <= longestText || named.has(operation.call)) return printable(text);
    cut++;
    return printable(`${text.slice(0, longestText - endKept)}…${text.slice(-endKept)}`);
  });
  let texts = await packed(lines.join('\n'));
  if (texts.length > textBytesAnyway + textBytesPerOperation * kept.length) {
    const brief = (operation: Operation): string => `${printable(operation.f.slice(0, longestText))} …`;
    texts = await packed(
      kept.map((operation, row) => (near.has(operation) ? lines[row] : brief(operation))).join('\n'),
    );
    omissions.push('Values and error messages would not fit, and are shown only in and around each violation.');
  } else if (cut > 0) {
    omissions.push(`The text of ${count(cut, 'operation')} is cut at ${longestText} characters, never in a violation.`);
  }
  return { columns: await packing, texts, sampled: kept !== operations, omissions };
}
