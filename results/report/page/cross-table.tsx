import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { usePrinting } from './printing.ts';

interface CrossTableProps {
  name: string;
  /** The heading of the rows' names. */
  corner: string;
  faults: readonly string[];
  /** The fewest pixels in which a cell can be read. */
  narrowest: number;
  /** A row stands under the heading of its `group`. */
  rows: readonly { group: string; label: ComponentChildren; title?: string; cells: readonly ComponentChildren[] }[];
}

const [labelWidth, paperWidth] = [200, 660];
/** In a narrower column, the heading stands upright. */
const headingWidth = 68;

/** Rows against faults. It never scrolls sideways: where its columns have no room, each row wraps and each cell names its fault. */
export function CrossTable({ name, corner, faults, narrowest, rows }: CrossTableProps) {
  const frame = useRef<HTMLDivElement>(null);
  // The first guess decides how tall the page is when the reader's place is restored.
  const [width, setWidth] = useState(Math.min(innerWidth, 1240) - 90);
  useLayoutEffect(() => {
    const resizing = new ResizeObserver(() =>
      requestAnimationFrame(() => setWidth((last) => frame.current?.clientWidth ?? last)),
    );
    resizing.observe(frame.current!);
    return () => resizing.disconnect();
  }, []);
  const cellWidth = ((usePrinting() ? paperWidth : width) - labelWidth) / faults.length;
  const layout = cellWidth < narrowest ? 'wraps' : cellWidth < headingWidth ? 'upright' : '';
  const columns = faults.map((fault) => (fault === 'none' ? 'no faults' : fault));
  return (
    <div ref={frame}>
      <table class={`cross ${name} ${layout}`}>
        <thead>
          <tr>
            <th style={{ width: `${labelWidth}px` }}>{corner}</th>
            {columns.map((column) => (
              <th scope="col">
                <span>{column.replaceAll('+', '+\u200b')}</span>
              </th>
            ))}
          </tr>
        </thead>
        {[...new Set(rows.map(({ group }) => group))].map((group) => (
          <tbody>
            {group && (
              <tr class="group">
                <th scope="rowgroup" colSpan={columns.length + 1}>
                  {group}
                </th>
              </tr>
            )}
            {rows
              .filter((row) => row.group === group)
              .map(({ label, title, cells }) => (
                <tr>
                  <th scope="row" title={title}>
                    {label}
                  </th>
                  {cells.map((cell, column) => (
                    <td class="cell" data-fault={columns[column]}>
                      {cell}
                    </td>
                  ))}
                </tr>
              ))}
          </tbody>
        ))}
      </table>
    </div>
  );
}
