import type { ComponentChildren } from 'preact';

interface TableProps {
  name: string;
  /** A column whose heading is `false` is left out. */
  headings: readonly (string | false)[];
  /** The class of the cells of a column, by its heading. */
  classes?: Record<string, string>;
  rows: readonly (readonly ComponentChildren[])[];
  /** What each row stands for, where the rows change. */
  keys?: ArrayLike<number>;
  /** The position of the selected row. */
  current?: number;
}

export function Table({ name, headings, classes = {}, rows, keys, current }: TableProps) {
  return (
    <div class="scrolls">
      <table class={name}>
        <thead>
          <tr>{headings.map((heading) => heading && <th class={classes[heading]}>{heading}</th>)}</tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={keys?.[row]} aria-current={row === current}>
              {headings.map((heading, column) => heading && <td class={classes[heading]}>{cells[column]}</td>)}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
