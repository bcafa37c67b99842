import { type Columns, unpackColumns } from '../timeline/columns.ts';
import type { Legend, Section } from '../content.ts';

async function unpack(id: string): Promise<Response> {
  const binary = atob(document.getElementById(id)!.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Response(bytes).body!.pipeThrough(new DecompressionStream('gzip')));
}

export const unpackJson = async <Data>(id: string): Promise<Data> => (await unpack(id)).json() as Promise<Data>;

const unpackBytes = async (id: string): Promise<Uint8Array> => new Uint8Array(await (await unpack(id)).arrayBuffer());

/** A section's operations, a row each. `start` and `end` are places on its axis. */
export interface Operations extends Omit<Columns, 'length' | 'lineOffset'>, Legend {
  rows: number;
  end: Float64Array;
  line(row: number): number;
  text(row: number): string;
  /** The row of a call index, or -1. */
  rowOf(call: number): number;
}

export async function unpackOperations(n: number, { whole, grain }: Section): Promise<Operations> {
  const [legend, packed, texts] = await Promise.all([
    unpackJson<Legend>(`legend-${n}`),
    unpackBytes(`columns-${n}`),
    unpackBytes(`texts-${n}`),
  ]);
  const { length, lineOffset, ...columns } = unpackColumns(packed);
  const start = columns.start.map((grains) => whole.from + grains * grain);
  // A million strings would take longer to make than all the rest, so each is decoded when it is shown.
  const offsets = new Uint32Array(start.length + 1).fill(texts.length + 1, 1);
  for (let i = 0, row = 0; i < texts.length; i++) if (texts[i] === 10) offsets[++row] = i + 1;
  const decoder = new TextDecoder();
  return {
    ...legend,
    ...columns,
    rows: start.length,
    start,
    end: length.map((grains, row) => start[row] + grains * grain),
    line: (row) => columns.call[row] + lineOffset[row],
    text: (row) => decoder.decode(texts.subarray(offsets[row], offsets[row + 1] - 1)),
    rowOf: (call) => columns.call.indexOf(call),
  };
}
